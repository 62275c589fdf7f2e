import { js } from "./literals.ts";
import { readFlechette, readStock } from "./read-arrow-libraries.ts";
import { readHyparquet } from "./read-hyparquet.ts";
import { readJson, readJsonColumns, readJsonLines } from "./read-json.ts";
import { hasWorkerOption, readOurs } from "./read-ours.ts";
import type { Reader } from "./reader.ts";
import { BOWSHOT_PACKAGE, lines, type Recipe, type Snippet } from "./recipe.ts";

export const READERS: Record<string, ((recipe: Recipe) => Reader) | undefined> = {
  json: readJson,
  "json-columns": readJsonColumns,
  ndjson: readJsonLines,
  arrow: readOurs,
  "arrow-stock": readStock,
  flechette: readFlechette,
  flight: readOurs,
  "flight-sql": readOurs,
  parquet: readOurs,
  hyparquet: readHyparquet,
};

/** A module that exports `load()`, and a worker's file where the contender had one. */
export function browserSnippets(recipe: Recipe, read: Reader): Snippet[] {
  const reader = withHeaders(recipe.need === "sql" ? intoDuckDb(read, recipe.query) : read, recipe);
  const parameters = recipe.url ? "headers = {}" : "";
  if (!recipe.worker || hasWorkerOption(recipe)) {
    const code = moduleCode(reader.head, `export async function load(${parameters})`, reader.steps, reader.result);
    return [{ side: "browser", file: "load.js", code, install: installLine(reader.packages) }];
  }
  const page = moduleCode(
    [
      'import { wrap } from "comlink";',
      'const worker = wrap(new Worker(new URL("./load-worker.js", import.meta.url), { type: "module" }));',
    ],
    `export async function load(${parameters})`,
    "",
    `await worker(${recipe.url ? "headers" : ""})`,
  );
  const { head, steps, result } = recipe.need === "columns" ? transferred(reader) : reader;
  const imports = `import { expose${recipe.need === "columns" ? ", transfer" : ""} } from "comlink";`;
  const worker = `${moduleCode([imports, ...head], `async function load(${parameters})`, steps, result)}\nexpose(load);\n`;
  return [
    { side: "browser", file: "load.js", code: page, install: installLine([...reader.packages, "comlink"]) },
    { side: "browser", file: "load-worker.js", code: worker },
  ];
}

function withHeaders(reader: Reader, { headers }: Recipe): Reader {
  const usual = Object.entries(headers).map(([name, value]) => `${js(name)}: ${js(value)}, `);
  if (usual.length === 0) return reader;
  return { ...reader, steps: lines(`headers = { ${usual.join("")}...headers };`, reader.steps || undefined) };
}

function installLine(packages: string[]): string | undefined {
  return packages.length > 0 ? `npm install ${[...new Set(packages)].join(" ")}` : undefined;
}

function moduleCode(head: string[], signature: string, steps: string, result: string): string {
  const isImport = (line: string): boolean => line.startsWith("import ");
  const body = lines(steps || undefined, `return ${result.replace(/^await (?=\w+\()/, "")};`).replace(/^/gm, "  ");
  const blocks = [head.filter(isImport), head.filter((line) => !isImport(line)), [`${signature} {`, body, "}"]];
  return `${blocks
    .filter((block) => block.length > 0)
    .map((block) => block.join("\n"))
    .join("\n\n")}\n`;
}

function transferred(reader: Reader): Reader {
  const steps = lines(
    reader.steps || undefined,
    `const result = ${reader.result};`,
    "const buffers = new Set(Object.values(result).flatMap((column) => column.buffer ?? []));",
  );
  return { ...reader, steps, result: "transfer(result, [...buffers])" };
}

function intoDuckDb(reader: Reader, query: string): Reader {
  const insert = reader.batches
    ? lines(
        "let create = true;",
        `for await (const batch of ${reader.batches}) {`,
        '  await connection.insertArrowFromIPCStream(tableToIPC(new Table(batch), "stream"), { name: "t", create });',
        "  create = false;",
        "}",
      )
    : lines(`const stream = ${reader.result};`, 'await connection.insertArrowFromIPCStream(stream, { name: "t" });');
  return {
    packages: [
      BOWSHOT_PACKAGE,
      "@duckdb/duckdb-wasm@1.32",
      ...reader.packages,
      ...(reader.batches ? ["apache-arrow@21"] : []),
    ],
    head: [
      'import { AsyncDuckDB, VoidLogger } from "@duckdb/duckdb-wasm";',
      'import workerUrl from "@duckdb/duckdb-wasm/dist/duckdb-browser-eh.worker.js?url";',
      'import moduleUrl from "@duckdb/duckdb-wasm/dist/duckdb-eh.wasm?url";',
      ...(reader.batches ? ['import { Table, tableToIPC } from "apache-arrow";'] : []),
      'import { readRows } from "bowshot";',
      ...reader.head,
      "const database = new AsyncDuckDB(new VoidLogger(), new Worker(workerUrl));",
      "const started = database.instantiate(new URL(moduleUrl, location.href).href).then(() => database.connect());",
    ],
    steps: lines(
      reader.steps || undefined,
      "const connection = await started;",
      'await connection.query("SET autoload_known_extensions = false; DROP TABLE IF EXISTS t");',
      insert,
      `const sql = ${js(query)};`,
    ),
    result: "await readRows(await connection.useUnsafe((bindings, id) => bindings.runQuery(id, sql)))",
  };
}
