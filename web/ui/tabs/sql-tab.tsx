import type { JSX } from "preact";
import { useCallback } from "preact/hooks";
import { tableLabel } from "../../../fixtures/tables/reference.ts";
import { formatCount } from "../../race/figures.ts";
import { prepare } from "../../race/origin.ts";
import { SqlConsole } from "../sql/console.tsx";
import { findOrigin } from "../state/origin.ts";
import { draft } from "../state/plan.ts";

export function SqlTab(): JSX.Element {
  const { table, rows: counts, batchRows, rowGroupRows } = draft.value;
  const rows = Math.max(0, ...counts);
  const source = useCallback(async () => {
    const { base } = await findOrigin(table);
    const { path } = await prepare(base, { table, rows, format: "arrow", batchRows, rowGroupRows });
    return fetch(new URL(path, base));
  }, [table, rows, batchRows, rowGroupRows]);
  if (rows === 0) return <p>Choose a number of rows in the plan, and they can be queried here.</p>;
  return <SqlConsole source={source} name={`${formatCount(rows)} rows of ${tableLabel(table)}`} />;
}
