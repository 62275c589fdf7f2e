import * as v from "valibot";
import type { Result, Sample, Timeline } from "./report.ts";

// A link has room for a few kilobytes. Samples go column by column, as small whole numbers, which deflate well.

/** The order is part of the share format. `downloadMs` is the remainder, and is not stored. */
const PARTS = ["totalMs", "waitMs", "decodeMs", "handoffMs", "firstRowsMs", "longestFrameMs", "blockedMs"] as const;
const TIMELINE_POINTS = 8;

/** The column's least value, then each value's excess over it. */
const columnSchema = v.array(v.nullable(v.number()));
export const packedSamplesSchema = v.object({
  perMs: v.picklist([10, 100]),
  columns: v.pipe(v.array(columnSchema), v.length(PARTS.length)),
  /** Fields that few samples have, such as `panelMs`. */
  rest: v.optional(v.array(v.record(v.string(), v.unknown()))),
});
type PackedSamples = v.InferOutput<typeof packedSamplesSchema>;

export function packSamples(samples: Sample[]): PackedSamples {
  const perMs = samples.some(({ totalMs }) => totalMs < 10) ? 100 : 10;
  const columns = PARTS.map((part) => {
    const ticks = samples.map((sample) => (sample[part] === null ? null : Math.round(sample[part] * perMs)));
    const measured = ticks.filter((value) => value !== null);
    const least = measured.length > 0 ? Math.min(...measured) : 0;
    return [least, ...ticks.map((value) => (value === null ? null : value - least))];
  });
  const rest = samples.map(({ panelMs, serverPeakBytes }) => ({
    panelMs: panelMs?.map((ms) => Math.round(ms * perMs) / perMs),
    serverPeakBytes,
  }));
  const hasRest = rest.some(({ panelMs, serverPeakBytes }) => panelMs || serverPeakBytes !== undefined);
  return { perMs, columns, ...(hasRest && { rest }) };
}

/** What comes out still has to pass the report's schema. */
export function unpackSamples({ perMs, columns, rest }: PackedSamples): unknown[] {
  return (columns[0] ?? []).slice(1).map((_, round) => {
    const ticks = columns.map((column) => {
      const excess = column[round + 1];
      return typeof excess === "number" ? (column[0] ?? 0) + excess : null;
    });
    const [total, ...others] = ticks.slice(0, 4);
    const remainder = others.reduce(
      (left, part) => (typeof left === "number" && part !== null ? left - part : null),
      total,
    );
    const toMs = (value: number | null | undefined): number | null =>
      typeof value === "number" ? value / perMs : null;
    return {
      ...rest?.[round],
      ...Object.fromEntries(PARTS.map((part, index) => [part, toMs(ticks[index])])),
      downloadMs: toMs(remainder && Math.max(0, remainder)),
    };
  });
}

/** A timeline with its curves thinned to a few points. Every dropped frame stays. */
export function thinTimeline({ timeline }: Result): Timeline | undefined {
  if (!timeline) return undefined;
  const tenths = (ms: number): number => Math.round(ms * 10) / 10;
  const thin = (points: Timeline["bytes"]): Timeline["bytes"] => {
    const step = Math.max(1, (points.length - 1) / (TIMELINE_POINTS - 1));
    const kept = new Set(Array.from({ length: TIMELINE_POINTS }, (_, index) => Math.round(index * step)));
    return points.filter((_, index) => kept.has(index)).map(([ms, amount]) => [tenths(ms), amount]);
  };
  return {
    totalMs: tenths(timeline.totalMs),
    bytes: thin(timeline.bytes),
    batches: thin(timeline.batches),
    droppedFrames: timeline.droppedFrames.map(([start, length]) => [tenths(start), tenths(length)]),
  };
}
