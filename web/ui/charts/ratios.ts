import * as Plot from "@observablehq/plot";
import type { Heat, Ratio } from "../../race/report.ts";
import { colourOf } from "../colours.ts";
import { absence, show } from "../measured.ts";
import type { Chart } from "./chart.ts";
import { lanesPlot } from "./lanes.ts";
import { logTicks, ratioTick } from "./ticks.ts";

const digits = (ratio: number): string => (ratio >= 100 ? ratio.toFixed(0) : ratio.toPrecision(ratio < 1 ? 2 : 3));
const times = (ratio: number): string => `${digits(ratio)}×`;

export function ratioText({ ratio, low, high }: Ratio): string {
  return low === null || high === null ? times(ratio) : `${times(ratio)} (${digits(low)}–${digits(high)})`;
}

export function ratiosChart({ results, verdict }: Heat): Chart | undefined {
  const ratios = (verdict.ratios ?? []).filter(({ ratio, contender, to }) => ratio > 0 && contender !== to);
  const reference = ratios[0]?.to;
  if (reference === undefined) return undefined;
  const lanes = results.map((result, lane) => {
    const found = ratios.find(({ contender, to }) => contender === result.contender && to === reference);
    const isReference = result.contender === reference;
    const own = isReference ? { ratio: 1, low: null, high: null } : found;
    const missing = isReference ? "1×" : result.status === "ok" ? "not ranked" : absence(result);
    return { ...own, lane, found, missing, label: result.contender, colour: colourOf(result.contender) };
  });
  const ends = ratios.flatMap(({ ratio, low, high }) => [ratio, low, high]).filter((end) => end !== null && end > 0);
  const domain = [Math.min(1, ...(ends as number[])) / 1.1, Math.max(1.25, ...(ends as number[])) * 1.1] as const;
  return {
    title: "How sure this is",
    caption: `Time as a multiple of ${reference}'s, with its confidence interval. An interval that reaches 1× is a tie.`,
    table: {
      head: ["Contender", `Ratio to ${reference}`, "At least", "At most"],
      rows: lanes.map(({ label, found, missing }) =>
        found
          ? [label, times(found.ratio), show(found.low, times), show(found.high, times)]
          : [label, missing, missing, missing],
      ),
    },
    plot: (width) =>
      lanesPlot(
        {
          results,
          bold: verdict.winners,
          figures: lanes.map(({ found, missing }) => (found ? ratioText(found) : missing)),
          x: { type: "log", domain, ticks: logTicks(...domain, Math.max(3, Math.floor(width / 90))) },
          tickFormat: ratioTick,
          laneHeight: 24,
          marks: (half) => [
            Plot.ruleX(lanes, {
              x: 1,
              y1: ({ lane }) => lane - half * 1.4,
              y2: ({ lane }) => lane + half * 1.4,
              strokeDasharray: "2 2",
            }),
            Plot.ruleY(lanes, { y: "lane", x1: "low", x2: "high", stroke: "colour", strokeWidth: 2, marker: "tick" }),
            Plot.dot(lanes, { y: "lane", x: "ratio", fill: "colour", r: 4 }),
          ],
        },
        width,
      ),
  };
}
