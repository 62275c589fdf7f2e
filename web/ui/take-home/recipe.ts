import { tableLabel } from "../../../fixtures/tables/reference.ts";
import { readsRanges } from "../../race/endpoints.ts";
import { type Entry, entriesOf } from "../../race/entries.ts";
import type { Plan } from "../../race/plan.ts";
import { DEFAULT_QUERY } from "../../sql/default-query.ts";

/** One file of generated code. No user's text is ever in `install` or `run`, which go to a shell. */
export interface Snippet {
  side: "browser" | "server";
  file: string;
  code: string;
  install?: string;
  run?: string;
}

/** All that decides the code: a contender, with the parts of its plan that it raced under. */
export interface Recipe extends Entry, Pick<Plan, "need" | "columns" | "batchRows" | "rowGroupRows"> {
  query: string;
  ranges: boolean;
}

export function recipeOf(plan: Plan, label: string): Recipe {
  const entry = entriesOf(plan).find((known) => known.label === label);
  if (!entry) throw new Error(`"${label}" is not a contender of this plan.`);
  const fill = (text: string | undefined, encode = (part: string): string => part): string | undefined =>
    text?.replace(/\{(table|rows)\}/g, (_, name) =>
      encode(name === "table" ? tableLabel(plan.table) : String(Math.max(...plan.rows))),
    );
  const { body, sql, ticket } = entry.request;
  const { need, columns, batchRows, rowGroupRows, query = DEFAULT_QUERY } = plan;
  return {
    ...entry,
    url: fill(entry.url, encodeURIComponent),
    request: entry.url ? { ...entry.request, body: fill(body), sql: fill(sql), ticket: fill(ticket) } : {},
    need,
    columns,
    batchRows,
    rowGroupRows,
    query,
    ranges: readsRanges(plan, entry),
  };
}

/** Joins lines, leaving out those that do not apply. */
export function lines(...parts: (string | false | undefined)[]): string {
  return parts.filter((part) => typeof part === "string").join("\n");
}

/** Bowshot is installed from the tarball that `npm pack` makes in its clone. */
export const BOWSHOT_PACKAGE = "./bowshot-*.tgz";
