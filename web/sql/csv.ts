import { DataType, type RecordBatch } from "apache-arrow";
import { exactJsonRows } from "../client/exact-json.ts";
import { uniqueNames } from "../client/names.ts";

/** Without it, Excel reads the file in the machine's own code page. */
const BYTE_ORDER_MARK = "\uFEFF";

/** Apostrophes count as a start too, so that taking one off always gives the value back. */
const FORMULA = /^['\s]*[=+\-@＝＋－＠\t\r]/;
const PLAIN_NUMBER = /^-?\d+(\.\d+)?$/;

/** CSV as in RFC 4180, with the values of exact JSON. Null is an empty field, and empty text is `""`. */
export async function* csvChunks(batches: AsyncIterable<RecordBatch> | Iterable<RecordBatch>): AsyncIterable<string> {
  let names: string[] | undefined;
  for await (const batch of batches) {
    const { fields } = batch.schema;
    if (!names) {
      names = uniqueNames(fields.map((field) => field.name));
      yield `${BYTE_ORDER_MARK}${names.map(textField).join(",")}\r\n`;
    }
    const columns = names.map((name, index) => ({ name, isFloat: DataType.isFloat(fields[index]?.type) }));
    yield exactJsonRows(batch)
      .map((row) => `${columns.map(({ name, isFloat }) => csvField(row[name], isFloat)).join(",")}\r\n`)
      .join("");
  }
}

function csvField(value: unknown, isFloat: boolean): string {
  if (value === null) return "";
  if (Object.is(value, -0)) return "-0";
  if (typeof value === "object") return textField(JSON.stringify(value));
  return typeof value === "string" && !isFloat ? textField(value) : String(value);
}

function textField(text: string): string {
  const safe = FORMULA.test(text) && !PLAIN_NUMBER.test(text) ? `'${text}` : text;
  return /^$|^\s|\s$|[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}
