import { FIRST_ROWS } from "../../contenders/contender.ts";
import { js } from "./literals.ts";
import { fromRows } from "./read-json.ts";
import type { ByNeed, Reader } from "./reader.ts";
import { lines, type Recipe } from "./recipe.ts";
import { addressCode, fetchCode, optionsCode } from "./request-code.ts";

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
  results: ByNeed;
}

function readArrowWith(library: ArrowLibrary, recipe: Recipe): Reader {
  const { need, codec, url, columns } = recipe;
  const decoder = DECODERS[codec ?? ""];
  const projection = url && columns ? `.select(${js(columns)})` : "";
  const download = lines(fetchCode(recipe), "const bytes = new Uint8Array(await response.arrayBuffer());");
  // DuckDB reads plain IPC itself.
  if (need === "sql" && !decoder && !projection) return { packages: [], head: [], steps: download, result: "bytes" };
  const names = [decoder && `CompressionType, ${library.registry}`, "tableFromIPC", need === "sql" && "tableToIPC"];
  return {
    packages: [library.package, ...(decoder ? [decoder.package] : [])],
    head: [
      `import { ${names.filter(Boolean).join(", ")} } from "${library.package}";`,
      ...(decoder ? decoder.head : []),
      ...(decoder
        ? [`${library.register}(CompressionType.${decoder.id}, { decode: (bytes) => decompress(bytes) });`]
        : []),
    ],
    steps: lines(download, codec === "zstd" && "await ready;", `const table = tableFromIPC(bytes)${projection};`),
    result: library.results[need],
  };
}

export function readStock(recipe: Recipe): Reader {
  // A column's toArray() turns null into zero where the type is numeric.
  const toColumn = "(column) => (column.nullCount > 0 ? [...column] : column.toArray())";
  const results = {
    open: "table.numRows",
    first: `table.slice(0, ${FIRST_ROWS}).toArray().map((row) => row.toJSON())`,
    columns: `Object.fromEntries(table.schema.names.map((name) => [name, (${toColumn})(table.getChild(name))]))`,
    rows: "table.toArray().map((row) => row.toJSON())",
    sql: 'tableToIPC(table, "stream")',
  };
  const registry = "compressionRegistry";
  return readArrowWith({ package: "apache-arrow", registry, register: `${registry}.set`, results }, recipe);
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
  return readArrowWith({ package: "@uwdata/flechette", registry, register: registry, results }, recipe);
}

export function readHyparquet(recipe: Recipe): Reader {
  const { need, codec, url, columns, ranges } = recipe;
  const needsCodecs =
    need !== "open" && (codec === "zstd" || codec === "lz4" || codec === "snappy" || url !== undefined);
  const file = ranges
    ? `const file = await asyncBufferFromUrl({ url: ${addressCode(recipe)}${url ? ", requestInit: { headers }" : ""} });`
    : lines(fetchCode(recipe), "const file = await response.arrayBuffer();");
  const read = need === "open" ? "parquetMetadataAsync" : "parquetReadObjects";
  const options = optionsCode(
    "file",
    needsCodecs && "compressors",
    columns && `columns: ${js(columns)}`,
    need === "first" && `rowEnd: ${FIRST_ROWS}`,
  ).slice(", ".length);
  const reader =
    need === "open"
      ? { packages: [], head: [], steps: file, result: `Number((await ${read}(file)).num_rows)` }
      : fromRows(need === "first" ? "rows" : need, undefined, lines(file, `const rows = await ${read}(${options});`));
  return {
    ...reader,
    packages: ["hyparquet", ...(needsCodecs ? ["hyparquet-compressors"] : []), ...reader.packages],
    head: [
      `import { ${ranges ? "asyncBufferFromUrl, " : ""}${read} } from "hyparquet";`,
      ...(needsCodecs ? ['import { compressors } from "hyparquet-compressors";'] : []),
      ...reader.head,
    ],
  };
}
