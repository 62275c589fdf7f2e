import { CONTENT_CODINGS } from "../../contenders/list.ts";
import { entriesOf } from "../../race/entries.ts";
import { formatList } from "../../race/figures.ts";
import type { Plan } from "../../race/plan.ts";

/** What Run says in a browser that has WebAssembly switched off, if the plan needs it. */
export function withoutWebAssembly(plan: Plan): string | undefined {
  const lack = "This browser has no WebAssembly";
  if (plan.need === "sql") return `${lack}, which DuckDB needs. Switch it on, or choose another need.`;
  const labels = entriesOf(plan)
    .filter(({ name, codec }) => name === "parquet" || (codec && !CONTENT_CODINGS.includes(codec)))
    .map(({ label }) => label);
  if (labels.length === 0) return undefined;
  return `${lack}, without which ${formatList(labels)} cannot run. Switch it on, or race the other contenders.`;
}
