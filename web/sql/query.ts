import type { Table } from "apache-arrow";
import { readRows, readTable } from "../client/index.ts";
import type { Connection } from "./database.ts";
import { MAX_ANSWER_BYTES } from "./limits.ts";
import { quoteName, quoteText } from "./quote.ts";

export interface QueryOptions {
  signal?: AbortSignal;
  /** Called as rows of the answer arrive. */
  onRows?: (rows: number) => void;
}

/** Runs one statement or several, and gives the last one's answer. */
export async function runQuery(connection: Connection, sql: string, options: QueryOptions = {}): Promise<Table> {
  const { signal, onRows } = options;
  const statements = await splitStatements(connection, sql);
  const last = statements.pop();
  if (last === undefined) throw new Error("The query is empty. Try SELECT * FROM t.");
  for (const statement of statements) await start(connection, statement, false, signal);
  const schema = await start(connection, await withExactTypes(connection, last), true, signal);
  return readTable(answerChunks(connection, schema, signal), { onProgress: ({ rows }) => onRows?.(rows) });
}

const COMMENTS = /--.*|\/\*[\s\S]*?(\*\/|$)/g;

async function splitStatements({ database }: Connection, sql: string): Promise<string[]> {
  const bytes = new TextEncoder().encode(sql);
  const { offsets } = sql.includes(";") ? await database.tokenize(sql) : { offsets: [] };
  // A token's offset is in bytes.
  const ends = [...offsets.filter((offset) => bytes[offset] === ";".charCodeAt(0)), bytes.length];
  return ends
    .map((end, index) => new TextDecoder().decode(bytes.subarray((ends[index - 1] ?? -1) + 1, end)).trim())
    .filter((statement) => statement.replace(COMMENTS, "").trim() !== "");
}

/** Types that DuckDB-WASM gives to Arrow as raw bytes, without their zone, without their dictionary, or not at all. */
const INEXACT_IN_ARROW = /\b(UHUGEINT|BIT|BIGNUM|VARIANT|TIME_NS|TIME WITH TIME ZONE)($|[,)[])|\bENUM\(/;

/** Has such columns come as text. */
async function withExactTypes({ database, id }: Connection, sql: string): Promise<string> {
  const source = `query(${quoteText(sql)})`;
  // Only a SELECT can be described. Anything else runs as it is, and reports its own errors.
  const description = await database.runQuery(id, `DESCRIBE FROM ${source}`).catch(() => undefined);
  const columns = description ? await readRows(description) : [];
  const casts = columns
    .filter((column) => INEXACT_IN_ARROW.test(column.column_type as string))
    .map((column) => quoteName(column.column_name as string))
    .map((name) => `${name}::VARCHAR AS ${name}`);
  return casts.length === 0 ? sql : `SELECT * REPLACE (${casts.join(", ")}) FROM ${source}`;
}

/** DuckDB works only while it is polled, a tenth of a second at a time, so a query stops between polls. */
async function start(connection: Connection, sql: string, streams: boolean, signal?: AbortSignal): Promise<Uint8Array> {
  const { database, id } = connection;
  signal?.throwIfAborted();
  let schema = await database.startPendingQuery(id, sql, streams);
  while (!schema) {
    if (signal?.aborted) await database.cancelPendingQuery(id);
    signal?.throwIfAborted();
    schema = await database.pollPendingQuery(id);
  }
  return schema;
}

async function* answerChunks(
  connection: Connection,
  schema: Uint8Array,
  signal?: AbortSignal,
): AsyncIterable<Uint8Array> {
  yield schema;
  for (let bytes = 0; bytes <= MAX_ANSWER_BYTES; ) {
    signal?.throwIfAborted();
    // Null asks for another try, and no bytes mark the end.
    const chunk = await connection.database.fetchQueryResults(connection.id);
    if (chunk?.length === 0) return;
    if (!chunk) continue;
    bytes += chunk.length;
    yield chunk;
  }
  throw new Error(
    `The answer is past the limit of ${MAX_ANSWER_BYTES / 2 ** 30} GiB. Add a LIMIT, or ask for fewer columns.`,
  );
}
