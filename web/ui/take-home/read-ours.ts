import { FIRST_ROWS } from "../../contenders/contender.ts";
import { quoteName } from "../../sql/quote.ts";
import { js } from "./literals.ts";
import type { Reader } from "./reader.ts";
import { BOWSHOT_PACKAGE, isHttp, lines, type Recipe } from "./recipe.ts";
import { addressCode, BRIDGE_PATH, fetchCode, isPlainGet, optionsCode } from "./request-code.ts";

const FUNCTIONS = {
  open: "readBatches",
  first: "readRows",
  columns: "readColumns",
  rows: "readRows",
  sql: "readBatches",
};

/** Whether the client's own `worker` option does the job, with no worker file to write. */
export function hasWorkerOption(recipe: Recipe): boolean {
  const { name, need } = recipe;
  return (name === "arrow" || name === "parquet") && need !== "open" && need !== "sql" && isPlainGet(recipe);
}

export function readOurs(recipe: Recipe): Reader {
  const { info, need, columns, url } = recipe;
  const read = FUNCTIONS[need];
  const { steps, source, isAddress } = sourceOf(recipe);
  // Our server leaves the other columns out, except from a Parquet file.
  const projects = columns && (url || info.family === "parquet");
  const options = optionsCode(
    isAddress && url && "headers",
    need === "open" ? info.family === "parquet" && "columns: []" : projects && `columns: ${js(columns)}`,
    need === "first" && `limit: ${FIRST_ROWS}`,
    recipe.worker ? hasWorkerOption(recipe) && "worker: true" : "yield: true",
  );
  const call = `${read}(${source}${options})`;
  return {
    packages: [BOWSHOT_PACKAGE],
    head: [
      `import { ${read} } from "${info.family === "parquet" ? "bowshot/parquet" : "bowshot"}";`,
      ...(info.family === "flight" ? ['import { createFlightClient } from "bowshot/flight";'] : []),
    ],
    steps: lines(steps, need === "open" && `let rows = 0;\nfor await (const batch of ${call}) rows += batch.numRows;`),
    result: need === "open" ? "rows" : `await ${call}`,
    batches: need === "sql" ? call : undefined,
  };
}

function sourceOf(recipe: Recipe): { steps?: string; source: string; isAddress?: boolean } {
  const { info, name, url, request } = recipe;
  if (info.family !== "flight") {
    if (isPlainGet(recipe)) return { source: addressCode(recipe), isAddress: true };
    return { steps: fetchCode(recipe), source: "response" };
  }
  const steps = `const client = createFlightClient(${isHttp(url) ? addressCode(recipe) : js(BRIDGE_PATH)}${optionsCode(url && "headers")});`;
  if (name === "flight") return { steps, source: `client.doGet(${js(request.ticket ?? "table")})` };
  return { steps, source: `client.query(${js(request.sql ?? statementFor(recipe))})` };
}

function statementFor({ columns }: Recipe): string {
  return `SELECT ${columns?.map(quoteName).join(", ") ?? "*"} FROM t`;
}
