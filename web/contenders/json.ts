import { rowsOf } from "../client/json/unwrap.ts";
import type { Row } from "../client/types.ts";
import { type Contender, FIRST_ROWS, type Load } from "./contender.ts";
import { parsedBody } from "./json-text.ts";
import { columnsOfRows } from "./transpose.ts";

async function rows(load: Load): Promise<Row[]> {
  const all = rowsOf(await parsedBody(load));
  load.reached(all.length);
  return all;
}

export const contender: Contender = {
  open: async (load) => (await rows(load)).length,
  first: async (load) => (await rows(load)).slice(0, FIRST_ROWS),
  rows,
  async columns(load) {
    const all = await rows(load);
    return load.decode(() => columnsOfRows(all, load.names));
  },
  async insert(load, session, schema) {
    const all = await rows(load);
    return load.decodeAsync(() => session.loadRows(all, schema));
  },
};
