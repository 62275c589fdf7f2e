import { parseLink } from "../../edge-proxy/link.ts";
import { finishers, medianMs } from "./field.ts";
import { formatCount, formatList, formatRoughly } from "./figures.ts";
import type { Heat, Report } from "./report.ts";
import { linkPhrase } from "./wording.ts";

/** One direction of a sweep. A contender's time is close to linear in `position`, so crossovers interpolate in it. */
interface Axis {
  /** Heats that differ only along this axis share a label. */
  lineLabel(heat: Heat): string;
  position(heat: Heat): number;
  /** Whether the amount that people quote falls as `position` rises. */
  inverse: boolean;
  amount(position: number): string;
}

const BANDWIDTH: Axis = {
  lineLabel: ({ rows }) => `For ${formatCount(rows)} rows`,
  position: ({ link }) => 1 / (parseLink(link)?.bitsPerSecond ?? Number.POSITIVE_INFINITY),
  inverse: true,
  amount: (position) => (position === 0 ? "the local link" : `${formatRoughly(1e-6 / position)} Mbit/s`),
};

const ROWS: Axis = {
  lineLabel: ({ link }) => linkPhrase(link).replace(/^./, (letter) => letter.toUpperCase()),
  position: ({ rows }) => rows,
  inverse: false,
  amount: (position) => `${formatRoughly(position)} rows`,
};

/** Neighbouring heats in all of which the same contenders are among the winners. */
interface Stretch {
  winners: string[];
  heats: Heat[];
}

/** For a sweep: who wins where, and where the answer flips. One sentence a line. */
export function raceSummary({ heats }: Pick<Report, "heats">): string | undefined {
  const judged = heats.filter(({ verdict }) => verdict.winners.length > 0);
  if (judged.length < 2) return undefined;
  const [first, ...changes] = stretchesOf(judged);
  if (first && changes.length === 0) {
    const who = formatList(first.winners);
    // Never being ruled out is not winning, and would read so.
    if (outrightWins(first) === 0) return `All ${judged.length} heats are ties, and each includes ${who}.`;
    return `${who} ${verbOf(first)} in all ${judged.length} heats: the answer does not flip in this range.`;
  }
  const lines = [BANDWIDTH, ROWS].flatMap((axis) =>
    [...new Set(judged.map(axis.lineLabel))].flatMap((label) => {
      const line = judged.filter((heat) => axis.lineLabel(heat) === label);
      const text = crossovers(line, axis);
      return text ? [`${label}: ${text}.`] : [];
    }),
  );
  return lines.join("\n") || "No contender wins every heat, and no single crossover explains it.";
}

function stretchesOf(heats: Heat[]): Stretch[] {
  const stretches: Stretch[] = [];
  for (const heat of heats) {
    const last = stretches.at(-1);
    const shared = last?.winners.filter((name) => heat.verdict.winners.includes(name)) ?? [];
    if (last && shared.length > 0) Object.assign(last, { winners: shared, heats: [...last.heats, heat] });
    else stretches.push({ winners: heat.verdict.winners, heats: [heat] });
  }
  return stretches;
}

function outrightWins({ heats }: Stretch): number {
  return heats.filter(({ verdict }) => verdict.winners.length === 1).length;
}

function verbOf(stretch: Stretch): string {
  const wins = outrightWins(stretch);
  if (wins > 0) return wins === stretch.heats.length ? "wins" : "wins or ties";
  return stretch.winners.length > 1 ? "tie" : "ties with others";
}

function crossovers(line: Heat[], axis: Axis): string | undefined {
  const direction = axis.inverse ? -1 : 1;
  const stretches = stretchesOf(line.toSorted((a, b) => direction * (axis.position(a) - axis.position(b))));
  if (stretches.length < 2) return undefined;
  const clauses = stretches.map((stretch, index) => {
    const who = `${formatList(stretch.winners)} ${verbOf(stretch)}`;
    const next = stretches[index + 1];
    if (!next) return `above that, ${who}`;
    return `${index === 0 ? "" : "then "}${boundary(stretch, next, axis)}, ${who}`;
  });
  return clauses.join("; ");
}

/** Where the leaders of two stretches take the same time. */
function boundary(lower: Stretch, upper: Stretch, axis: Axis): string {
  const timeOf = (heat: Heat, { winners }: Stretch): number => {
    const result = finishers(heat).find(({ contender }) => contender === winners[0]);
    return (result && medianMs(result)) ?? Number.NaN;
  };
  const points = [...lower.heats, ...upper.heats].map((heat) => ({
    position: axis.position(heat),
    gap: timeOf(heat, lower) - timeOf(heat, upper),
  }));
  const index = points.findLastIndex(({ gap }, at) => gap < 0 && (points[at + 1]?.gap ?? Number.NaN) > 0);
  const [before, after] = [points[index], points[index + 1]];
  // One of the two did not finish on the other side, so there is no line to cross.
  if (!before || !after) return `up to ${axis.amount(points[lower.heats.length - 1]?.position ?? 0)}`;
  const share = before.gap / (before.gap - after.gap);
  return `below about ${axis.amount(before.position + share * (after.position - before.position))}`;
}
