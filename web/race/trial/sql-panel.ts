import { tableFromIPC } from "apache-arrow";
import { toColumns } from "../../client/index.ts";
import type { Columns } from "../../client/types.ts";
import type { Contender } from "../../contenders/contender.ts";
import { DEFAULT_QUERY } from "../../sql/default-query.ts";
import { raceEngine } from "../engine.ts";
import type { Job, Panel } from "./stage.ts";

/** A query's answer, and the rows of the table that it ran over. */
export type Answer = { tableRows: number; answer: Columns };

/** The engine and the session are there before the clock starts: loading them is a cold cost. */
export async function sqlPanel(contender: Contender, job: Job): Promise<Panel> {
  const session = await (await raceEngine()).connect();
  const schema = job.schema && tableFromIPC(job.schema).schema;
  return {
    async load(load): Promise<Answer> {
      const { rows } = await contender.insert(load, session, schema);
      const query = job.query ?? DEFAULT_QUERY;
      const answer = await load.decodeAsync(async () => toColumns(await session.query(query, { signal: load.signal })));
      return { tableRows: rows, answer };
    },
    free: session.drop,
  };
}
