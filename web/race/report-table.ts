import { medianMs } from "./field.ts";
import { formatBytes, formatCount, formatMs, formatRatio } from "./figures.ts";
import type { Heat, Result } from "./report.ts";
import { medianOf, p95 } from "./statistics.ts";

/** A cell, or null where there is no figure. */
type Cell = (result: Result, heat: Heat) => string | null;

const shown = <Value>(value: Value | null | undefined, format: (value: Value) => string): string | null =>
  value === null || value === undefined ? null : format(value);
const part =
  (name: Parameters<typeof medianMs>[1]): Cell =>
  (result) =>
    shown(medianMs(result, name), formatMs);
const spread = (times: number[] | undefined): number | undefined => times && Math.max(...times) - Math.min(...times);

const ratio: Cell = ({ contender }, { verdict }) => {
  if (verdict.ratios?.some(({ to }) => to === contender)) return "1×";
  const own = verdict.ratios?.find((one) => one.contender === contender);
  if (!own) return "–";
  const interval = own.low && own.high ? ` (${formatRatio(own.low)} to ${formatRatio(own.high)})` : "";
  return `${formatRatio(own.ratio)}${interval}`;
};

const CELLS: Record<string, Cell> = {
  median: part("totalMs"),
  p95: ({ samples }) => shown(p95(samples.map(({ totalMs }) => totalMs)), formatMs),
  "against the fastest": ratio,
  waiting: part("waitMs"),
  download: part("downloadMs"),
  decoding: part("decodeMs"),
  "hand-off": part("handoffMs"),
  "longest frame": part("longestFrameMs"),
  "on the wire": ({ wireBytes }) => shown(wireBytes, formatBytes),
  "panel spread": ({ samples }) =>
    shown(
      medianOf(samples, ({ panelMs }) => spread(panelMs)),
      formatMs,
    ),
  "memory held": ({ heldBytes }) => shown(heldBytes, formatBytes),
  "server peak": (result) => shown(medianMs(result, "serverPeakBytes"), formatBytes),
  "cold start": ({ cold }) => shown(cold?.ms, formatMs),
  rounds: ({ samples }) => formatCount(samples.length),
  checksum: ({ checksum }) => checksum?.slice(0, 8) ?? "–",
};

/** A heat's medians as text, headings first. A column in which nothing was measured is left out. */
export function heatTable(heat: Heat): string[][] {
  const finished = heat.results.filter(({ status, samples }) => status === "ok" && samples.length > 0);
  if (finished.length === 0) return [];
  const columns = Object.entries(CELLS).filter(([, cell]) => finished.some((result) => cell(result, heat) !== null));
  return [
    ["contender", ...columns.map(([heading]) => heading)],
    ...finished.map((result) => [result.contender, ...columns.map(([, cell]) => cell(result, heat) ?? "unavailable")]),
  ];
}

/** Why each contender that is missing from the table is missing. */
export function heatAbsences({ results }: Heat): string[] {
  return results
    .filter(({ status }) => status !== "ok")
    .map(({ contender, status, reason }) => `${contender} ${status}: ${reason ?? "no reason was recorded."}`);
}
