import { threadOf } from "./attempt.ts";
import type { Entry } from "./entries.ts";
import type { Entrant, OpenHeat } from "./heat.ts";
import { prepare } from "./origin.ts";
import type { Race } from "./race.ts";
import type { Result } from "./report.ts";
import { originRoute } from "./route.ts";
import { within } from "./trial/deadline.ts";
import { rounded } from "./trial/sample.ts";
import type { Job } from "./trial/stage.ts";
import { workerThread } from "./trial/thread.ts";
import { SET_UP_SECONDS } from "./trial/trial.ts";

/** Too few rows to take any time, and enough that a writer compresses them. */
const TOKEN_ROWS = 100;

/** Rule 7: loads a contender's decoder into its thread before any trial, and tells what that costs. */
export async function loadDecoder({ race }: OpenHeat, entrant: Entrant): Promise<void> {
  const { entry } = entrant;
  if (entry.codec && !race.info.codecs.includes(entry.codec)) return;
  const job = await tokenJob(race, entry);
  const key = `${entry.name}+${entry.codec}`;
  if (!race.colds.has(key)) race.colds.set(key, await coldCost(job, race.options.signal));
  entrant.result.cold = race.colds.get(key);

  const { stage, ended } = threadOf(entrant);
  await within(SET_UP_SECONDS, [race.options.signal, ended], async () => {
    await stage.set(job);
    await stage.run(0);
    await stage.clear();
  });
}

/** A load so small that its time is that of fetching and starting the code, WebAssembly included. */
async function tokenJob({ plan, options: { base, signal } }: Race, entry: Entry): Promise<Job> {
  const { name, info, codec } = entry;
  const sizes = { rows: TOKEN_ROWS, batchRows: TOKEN_ROWS, rowGroupRows: TOKEN_ROWS };
  const payload = await prepare(base, { table: "lineitem", format: info.format, codec, ...sizes }, signal);
  const course = { plan: { ...plan, columns: undefined }, rows: TOKEN_ROWS, link: null, base };
  return { name, need: plan.need, route: originRoute(entry, course, payload), panels: 1, traced: false };
}

/** In a new worker, since the page has loaded much of this code already. */
async function coldCost(job: Job, signal?: AbortSignal): Promise<Result["cold"]> {
  const { stage, ended, close } = workerThread();
  const { bytes, ms } = await within(SET_UP_SECONDS, [signal, ended], () => stage.cold(job)).finally(close);
  return { bytes, ms: rounded(ms) };
}
