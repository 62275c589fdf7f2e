import { FIRST_ROWS } from "../../contenders/contender.ts";
import { js } from "./literals.ts";
import { PACK_COLUMNS, packCode } from "./read-json.ts";
import type { Reader } from "./reader.ts";
import { lines, type Recipe } from "./recipe.ts";
import { addressCode, fetchCode } from "./request-code.ts";

export function readHyparquet(recipe: Recipe): Reader {
  const { need, url, columns, ranges } = recipe;
  const file = ranges
    ? `const file = await asyncBufferFromUrl({ url: ${addressCode(recipe)}${url ? ", requestInit: { headers }" : ""} });`
    : lines(fetchCode(recipe), "const file = await response.arrayBuffer();");
  const importOf = (name: string): string =>
    `import { ${ranges ? "asyncBufferFromUrl, " : ""}${name} } from "hyparquet";`;
  if (need === "open") {
    const result = "Number((await parquetMetadataAsync(file)).num_rows)";
    return { packages: ["hyparquet"], head: [importOf("parquetMetadataAsync")], steps: file, result };
  }
  const packages = ["hyparquet", "hyparquet-compressors"];
  const codecs = 'import { compressors } from "hyparquet-compressors";';
  const options = `file, compressors${columns ? `, columns: ${js(columns)}` : ""}`;
  if (need === "first" || need === "rows") {
    const result = `await parquetReadObjects({ ${options}${need === "first" ? `, rowEnd: ${FIRST_ROWS}` : ""} })`;
    return { packages, head: [importOf("parquetReadObjects"), codecs], steps: file, result };
  }
  const steps = lines(
    file,
    "const columns = Object.create(null);",
    "const onChunk = ({ columnName, columnData, rowStart }) => {",
    "  const column = (columns[columnName] ??= []);",
    "  for (let at = 0; at < columnData.length; at++) column[rowStart + at] = columnData[at];",
    "};",
    `await parquetRead({ ${options}, onChunk });`,
  );
  const head = [importOf("parquetRead"), codecs];
  if (need === "columns") return { packages, head, steps, result: "columns" };
  return {
    packages: [...packages, ...PACK_COLUMNS.packages],
    head: [...head, ...PACK_COLUMNS.head],
    steps,
    result: packCode("columns"),
  };
}
