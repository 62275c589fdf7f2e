import { longestString, tooLongForAString } from "../contenders/json-text.ts";
import { CONTENT_CODINGS } from "../contenders/list.ts";
import { attempt } from "./attempt.ts";
import type { Entry } from "./entries.ts";
import { formatCount, formatMs } from "./figures.ts";
import type { Entrant, OpenHeat } from "./heat.ts";
import { payloadFor, plainPayload, prepare } from "./origin.ts";
import type { Race } from "./race.ts";
import type { Sample } from "./report.ts";
import { originRoute } from "./route.ts";

const PILOT_ROWS = 20_000;
/** Below this, no contender holds the page for long. */
const FEWEST_ROWS_TO_HANG = 200_000;
const HANG_MS = 10_000;
/** JSON that is only near the limit gets its try. */
const CLEARLY_TOO_LONG = 1.25;

/** Why a contender cannot run on this origin or in this browser, if it cannot. */
export function reasonToSkip({ info, plan }: Race, { name, codec, url }: Entry): string | undefined {
  if (codec && !url && !info.codecs.includes(codec)) {
    return `This origin cannot serve ${codec}.${info.kind === "node" ? "" : " Race it under bowshot serve."}`;
  }
  if (codec === "br" && !isSecureContext) return "Browsers take Brotli only over HTTPS or from localhost.";
  const hasWasmCodec = codec !== undefined && !CONTENT_CODINGS.includes(codec) && name !== "bytes";
  if (
    (hasWasmCodec || name === "parquet" || name === "hyparquet" || plan.need === "sql") &&
    !("WebAssembly" in globalThis)
  ) {
    return "It needs WebAssembly, which this browser lacks or has switched off.";
  }
  return undefined;
}

/** Fails JSON that no string could hold, before the origin spends minutes and gigabytes on encoding it. */
export async function refuseOverlongJson({ race, course }: OpenHeat, { entry }: Entrant): Promise<void> {
  const { plan, options } = race;
  if (entry.url || entry.info.family !== "json" || entry.info.streams || course.rows < FEWEST_ROWS_TO_HANG) return;
  const rows = 1000;
  const { path } = await prepare(options.base, plainPayload(plan, rows, entry.info.format), options.signal);
  const sample = await (await fetch(new URL(path, options.base), { signal: options.signal })).text();
  const length = (sample.length / rows) * course.rows;
  if (length > CLEARLY_TOO_LONG * longestString()) throw tooLongForAString(length);
}

export function noteStall(
  { stalls }: Race,
  { label }: Entry,
  rows: number,
  { decodeMs, longestFrameMs }: Sample,
): void {
  if (rows >= PILOT_ROWS / 2) stalls.set(label, { rows, ms: Math.min(decodeMs ?? 0, longestFrameMs ?? 0) });
}

/** Asks before a main-thread trial that a smaller one predicts will hang the page. False, if the answer is no. */
export async function mayHoldThePage(heat: OpenHeat, entrant: Entrant): Promise<boolean> {
  const { race, course } = heat;
  const { plan, options, stalls } = race;
  const { entry } = entrant;
  const stopsEarly = entry.info.family !== "json" && (plan.need === "open" || plan.need === "first");
  if (!options.confirmHang || entry.worker || entry.info.streams || stopsEarly) return true;
  if (!stalls.has(entry.label) && !entry.url && course.rows >= FEWEST_ROWS_TO_HANG) {
    const payload = await prepare(options.base, payloadFor(plan, PILOT_ROWS, entry), options.signal);
    const { timing } = await attempt(heat, entrant, { route: originRoute(entry, { ...course, link: null }, payload) });
    noteStall(race, entry, PILOT_ROWS, timing.sample);
  }
  const smaller = stalls.get(entry.label);
  const predictedMs = smaller && smaller.rows < course.rows ? (smaller.ms * course.rows) / smaller.rows : 0;
  if (!smaller || predictedMs < HANG_MS) return true;
  return options.confirmHang(
    `${entry.label} held the page for ${formatMs(smaller.ms)} at ${formatCount(smaller.rows)} rows, so at ` +
      `${formatCount(course.rows)} each trial may hang it for about ${formatMs(predictedMs)}, and Stop cannot end that.`,
  );
}
