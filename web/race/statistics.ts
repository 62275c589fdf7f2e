import { criticalT } from "./student.ts";

/** The chance that a heat of equal contenders ends in anything but a tie of them all. */
const HEAT_RISK = 0.04;
/** The rounds after which an open-ended heat may stop. Every look costs a share of the risk, so they are few. */
const LOOKS = [5, 8, 12, 18, 27, 40];
/** The share of rounds left out at each end of a comparison, so that one pause does not blur it. */
const TRIM = 0.1;
/** Contenders known to be within this ratio of each other need no more rounds. */
const SAME_WITHIN = 1.05;
/** Below 20 samples the 95th percentile is just the maximum. */
const P95_SAMPLES = 20;
/** Stands in for a time that the clock rounded to zero. */
const SHORTEST_MS = 0.005;

const ascending = (values: readonly number[]): number[] => values.toSorted((a, b) => a - b);
const mean = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

function quantile(values: readonly number[], share: number): number {
  const sorted = ascending(values);
  const position = (sorted.length - 1) * share;
  const [below = Number.NaN, above = below] = sorted.slice(Math.floor(position));
  return below + (above - below) * (position % 1);
}

export function median(values: readonly number[]): number {
  return quantile(values, 0.5);
}

export function p95(values: readonly number[]): number | null {
  return values.length < P95_SAMPLES ? null : quantile(values, 0.95);
}

/** The median of what was measured, or null where nothing was. */
export function medianOf<Item>(items: readonly Item[], pick: (item: Item) => number | null | undefined): number | null {
  const values = items.map(pick).filter((value) => typeof value === "number");
  return values.length > 0 ? median(values) : null;
}

export interface Comparison {
  ratio: number;
  /** Null with a single round. */
  low: number | null;
  high: number | null;
}

/**
 * `times` as a multiple of `baseline`, from the rounds that both ran. Ratios within a round cancel drift, and their
 * logarithms are symmetric for equal contenders however skewed the noise. The interval is Tukey and McLaughlin's.
 */
export function compare(times: readonly number[], baseline: readonly number[], risk: number): Comparison {
  const log = (ms: number | undefined): number => Math.log(Math.max(ms ?? 0, SHORTEST_MS));
  const logs = ascending(times.slice(0, baseline.length).map((ms, round) => log(ms) - log(baseline[round])));
  const cut = Math.floor(logs.length * TRIM);
  const kept = logs.slice(cut, logs.length - cut);
  const centre = mean(kept);
  if (kept.length < 2) return { ratio: Math.exp(centre), low: null, high: null };
  const [least, most] = [Math.min(...kept), Math.max(...kept)];
  const winsorised = logs.map((value) => Math.min(most, Math.max(least, value)));
  const winsorisedMean = mean(winsorised);
  const squares = winsorised.reduce((sum, value) => sum + (value - winsorisedMean) ** 2, 0);
  const margin = criticalT(risk, kept.length - 1) * Math.sqrt(squares / (kept.length * (kept.length - 1)));
  // Two or three wild rounds can give a margin whose exponential is no longer a finite number.
  if (margin > Math.log(1e6)) return { ratio: Math.exp(centre), low: null, high: null };
  return { ratio: Math.exp(centre), low: Math.exp(centre - margin), high: Math.exp(centre + margin) };
}

/** One interval's share of the heat's risk: any pair might be the one reported, at any look or when time ran out. */
export function riskPerComparison(contenders: number, openEnded: boolean): number {
  const pairs = Math.max(1, (contenders * (contenders - 1)) / 2);
  return HEAT_RISK / pairs / (openEnded ? LOOKS.length + 1 : 1);
}

export interface Standing extends Comparison {
  index: number;
  /** Not shown to be slower than the leader. */
  tied: boolean;
}

/** Contenders from fastest to slowest, each against the leader. `times` has a row a contender, a column a round. */
export function rank(times: readonly (readonly number[])[], openEnded: boolean): Standing[] {
  const risk = riskPerComparison(times.length, openEnded);
  const medians = times.map(median);
  const leader = medians.indexOf(Math.min(...medians));
  const against = (baseline: number): Standing[] =>
    times
      .map((own, index) => {
        const comparison = compare(own, times[baseline] ?? [], risk);
        return { ...comparison, index, tied: comparison.low === null || comparison.low <= 1 };
      })
      .sort((a, b) => a.ratio - b.ratio);
  // Medians ignore the pairing, so they only nominate a leader.
  return against(against(leader)[0]?.index ?? leader);
}

/** Whether an open-ended heat can stop: it has one winner, or a tie that more rounds would not break. */
export function isSettled(times: readonly (readonly number[])[]): boolean {
  const rounds = Math.min(...times.map((own) => own.length));
  if (rounds >= Math.max(...LOOKS)) return true;
  if (!LOOKS.includes(rounds)) return false;
  return rank(times, true).every(({ tied, high }) => !tied || (high !== null && high < SAME_WITHIN));
}
