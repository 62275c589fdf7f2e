import type { Field, RecordBatch } from "apache-arrow";
import { ipcBytes } from "../../fixtures/formats/ipc.ts";
import { readColumns } from "../client/index.ts";
import { uniqueNames } from "../client/names.ts";
import type { Connection } from "./database.ts";
import { heldType } from "./held-type.ts";
import { quoteName, sqlNames } from "./quote.ts";
import type { HeldType } from "./scalar-types.ts";

export interface HeldColumn extends HeldType {
  field: Field;
  /** The column's name in rows and columns, where a repeated name has a suffix. */
  key: string;
  /** The column's name in `t`. */
  name: string;
}

export interface Loaded {
  rows: number;
  columns: HeldColumn[];
}

export function heldColumns(fields: Field[]): HeldColumn[] {
  if (fields.length === 0) throw new Error("The table has no columns, and DuckDB cannot hold such a table.");
  const keys = uniqueNames(fields.map((field) => field.name));
  const names = sqlNames(keys);
  return fields.map((field, index) => ({
    ...heldType(field),
    field,
    key: keys[index] as string,
    name: names[index] as string,
  }));
}

export interface Piece {
  columns: HeldColumn[];
  batch: RecordBatch;
}

/** Creates `t` and fills it. DuckDB's worker inserts one piece while this thread makes the next. */
export async function insertPieces(connection: Connection, pieces: AsyncIterable<Piece>): Promise<Loaded> {
  const { database, id, schema } = connection;
  let columns: HeldColumn[] | undefined;
  let rows = 0;
  let sent: Promise<unknown> = Promise.resolve();
  try {
    for await (const piece of pieces) {
      if (!columns) {
        columns = piece.columns;
        const definitions = columns.map(({ name, sql }) => `${quoteName(name)} ${sql}`).join(", ");
        await database.runQuery(id, `BEGIN; CREATE OR REPLACE TABLE t (${definitions})`);
      }
      if (piece.batch.numRows === 0) continue;
      rows += piece.batch.numRows;
      // Each call must be a whole stream: DuckDB-WASM frees a call's bytes while its reader still points into them.
      const stream = await ipcBytes([piece.batch]);
      await sent;
      sent = database.insertArrowFromIPCStream(id, stream, { schema, name: "t", create: false });
      sent.catch(() => {});
    }
    await sent;
    if (!columns) throw new Error("The table came without a schema, so there is nothing to query.");
    const held = await countRows(connection, "COMMIT;");
    if (held !== rows) throw new Error(`DuckDB holds ${held} of the table's ${rows} rows.`);
    return { rows, columns };
  } catch (error) {
    if (columns) await database.runQuery(id, "ROLLBACK").catch(() => {});
    throw error;
  }
}

export async function countRows({ database, id }: Connection, before = ""): Promise<number> {
  const { n } = await readColumns(await database.runQuery(id, `${before} SELECT count(*) AS n FROM t`));
  return Number(n?.[0]);
}
