import { FIRST_ROWS } from "../../contenders/contender.ts";
import { js } from "./literals.ts";
import { rowsOfEntries } from "./read-json.ts";
import type { ByNeed, Reader } from "./reader.ts";
import { lines, type Recipe } from "./recipe.ts";
import { fetchCode, optionsCode } from "./request-code.ts";

/** Both Arrow libraries leave decompression to the user. */
const DECODERS: Record<string, { package: string; head: string[]; id: string } | undefined> = {
  lz4: { package: "lz4js", head: ['import { decompress } from "lz4js";'], id: "LZ4_FRAME" },
  zstd: {
    package: "@bokuweb/zstd-wasm",
    head: ['import { decompress, init } from "@bokuweb/zstd-wasm";', "const ready = init();"],
    id: "ZSTD",
  },
};

interface ArrowLibrary {
  package: string;
  /** What it exports for codecs, and the call that sets one. */
  registry: string;
  register: string;
  /** The last argument of `tableFromIPC`. */
  options?: string;
  results: ByNeed;
  /** Statements that the need's result depends on. */
  steps?: string;
  imports?: string;
}

function readArrowWith(library: ArrowLibrary, recipe: Recipe): Reader {
  const { need, codec, url, columns } = recipe;
  const decoder = DECODERS[codec ?? ""];
  const projection = url && columns ? `.select(${js(columns)})` : "";
  const download = lines(fetchCode(recipe), "const bytes = new Uint8Array(await response.arrayBuffer());");
  // DuckDB reads plain IPC itself.
  if (need === "sql" && !decoder && !projection) return { packages: [], head: [], steps: download, result: "bytes" };
  const names = [
    decoder && `CompressionType, ${library.registry}`,
    "tableFromIPC",
    need === "sql" && "tableToIPC",
    library.imports,
  ];
  return {
    packages: [library.package, ...(decoder ? [decoder.package] : [])],
    head: [
      `import { ${names.filter(Boolean).join(", ")} } from "${library.package}";`,
      ...(decoder ? decoder.head : []),
      ...(decoder
        ? [`${library.register}(CompressionType.${decoder.id}, { decode: (bytes) => decompress(bytes) });`]
        : []),
    ],
    steps: lines(
      download,
      codec === "zstd" && "await ready;",
      `const table = tableFromIPC(bytes${optionsCode(library.options)})${projection};`,
      library.steps,
    ),
    result: library.results[need],
  };
}

export function readStock(recipe: Recipe): Reader {
  const { need } = recipe;
  const steps = lines(
    `const columns = ${need === "first" ? `table.slice(0, ${FIRST_ROWS})` : "table"};`,
    "const entries = table.schema.fields.map(({ name, type }, at) => {",
    "  const column = columns.getChildAt(at);",
    "  const toNumber = (value) => value && util.bigNumToNumber(util.BN.decimal(value), type.scale);",
    "  if (type.scale !== undefined) return [name, Array.from(column, toNumber)];",
    "  // toArray() pays no heed to nulls, and gives dates as counts.",
    "  return [name, column.nullCount > 0 || type.unit !== undefined ? [...column] : column.toArray()];",
    "});",
  );
  const rows = rowsOfEntries("entries[0][1]");
  const results = {
    open: "table.numRows",
    first: rows,
    columns: "Object.fromEntries(entries)",
    rows,
    sql: 'tableToIPC(table, "stream")',
  };
  const registry = "compressionRegistry";
  const library = { package: "apache-arrow", registry, register: `${registry}.set`, results };
  return readArrowWith(need === "open" || need === "sql" ? library : { ...library, steps, imports: "util" }, recipe);
}

export function readFlechette(recipe: Recipe): Reader {
  const results = {
    open: "table.numRows",
    first: `Array.from({ length: Math.min(${FIRST_ROWS}, table.numRows) }, (_, row) => table.at(row))`,
    columns: "table.toColumns()",
    rows: "table.toArray()",
    sql: 'tableToIPC(table, { format: "stream" })',
  };
  const registry = "setCompressionCodec";
  const options = "useBigInt: true, useBigIntTimestamp: true";
  return readArrowWith({ package: "@uwdata/flechette", registry, register: registry, options, results }, recipe);
}
