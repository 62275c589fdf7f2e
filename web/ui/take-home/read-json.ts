import { FIRST_ROWS } from "../../contenders/contender.ts";
import { js } from "./literals.ts";
import type { ByNeed, Reader } from "./reader.ts";
import { lines, type Recipe } from "./recipe.ts";
import { fetchCode } from "./request-code.ts";

export const PACK_COLUMNS = {
  packages: ["@uwdata/flechette"],
  head: ['import { tableFromArrays, tableToIPC } from "@uwdata/flechette";'],
};
export const packCode = (columns: string): string => `tableToIPC(tableFromArrays(${columns}), { format: "stream" })`;

/** A row for each item of `counter`, from the variable `entries`: pairs of a name and a column. */
export function rowsOfEntries(counter: string): string {
  return `Array.from(${counter}, (_, at) => Object.fromEntries(entries.map(([name, values]) => [name, values[at]])))`;
}

const LIBRARY_FREE = { packages: [], head: [] };

/** Meets a need from the variable `rows`. `names` narrows them to those columns. */
function fromRows(need: Recipe["need"], names: string[] | undefined, steps: string): Reader {
  const columns = "Object.fromEntries(names.map((name) => [name, rows.map((row) => row[name] ?? null)]))";
  const narrow = names ? ".map((row) => Object.fromEntries(names.map((name) => [name, row[name] ?? null])))" : "";
  const results: ByNeed = {
    open: "rows.length",
    first: `rows.slice(0, ${FIRST_ROWS})${narrow}`,
    columns,
    rows: `rows${narrow}`,
    sql: packCode(columns),
  };
  const result = results[need];
  const namesCode = names ? js(names) : "Object.keys(rows[0] ?? {})";
  return {
    ...(need === "sql" ? PACK_COLUMNS : LIBRARY_FREE),
    steps: lines(steps, result.includes("names") && `const names = ${namesCode};`),
    result,
  };
}

export function readJson(recipe: Recipe): Reader {
  const parse = recipe.url
    ? lines(
        "const body = await response.json();",
        "const rows = Array.isArray(body) ? body : Object.values(body).find(Array.isArray);",
      )
    : "const rows = await response.json();";
  return fromRows(recipe.need, recipe.url ? recipe.columns : undefined, lines(fetchCode(recipe), parse));
}

export function readJsonLines(recipe: Recipe): Reader {
  const steps = lines(
    fetchCode(recipe),
    "const rows = [];",
    'let rest = "";',
    "for await (const text of response.body.pipeThrough(new TextDecoderStream())) {",
    '  const lines = (rest + text).split("\\n");',
    "  rest = lines.pop();",
    '  for (const row of JSON.parse("[" + lines.filter((line) => line.trim()) + "]")) rows.push(row);',
    recipe.need === "first" && `  if (rows.length >= ${FIRST_ROWS}) break;`,
    "}",
    `if (rest.trim()${recipe.need === "first" ? ` && rows.length < ${FIRST_ROWS}` : ""}) rows.push(JSON.parse(rest));`,
  );
  return fromRows(recipe.need, recipe.url ? recipe.columns : undefined, steps);
}

export function readJsonColumns(recipe: Recipe): Reader {
  const { need, url, columns } = recipe;
  const parse =
    url && columns
      ? lines(
          "const body = await response.json();",
          `const columns = Object.fromEntries(${js(columns)}.map((name) => [name, body[name]]));`,
        )
      : "const columns = await response.json();";
  const results: ByNeed = {
    open: "Object.values(columns)[0].length",
    first: rowsOfEntries(`entries[0][1].slice(0, ${FIRST_ROWS})`),
    columns: "columns",
    rows: rowsOfEntries("entries[0][1]"),
    sql: packCode("columns"),
  };
  const result = results[need];
  return {
    ...(need === "sql" ? PACK_COLUMNS : LIBRARY_FREE),
    steps: lines(fetchCode(recipe), parse, result.includes("entries") && "const entries = Object.entries(columns);"),
    result,
  };
}
