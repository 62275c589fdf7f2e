import type { Result, Sample } from "../race/report.ts";
import { median } from "../race/statistics.ts";

export const UNAVAILABLE = "unavailable";

type Measure = Exclude<keyof Sample, "panelMs">;

export function show(value: number | null | undefined, format: (value: number) => string): string {
  return value == null ? UNAVAILABLE : format(value);
}

/** A failed contender's samples stay in the report, but are never drawn as if it had finished. */
export function finishedSamples(result: Result): Sample[] {
  return result.status === "ok" ? result.samples : [];
}

export function medianOf(result: Result, measure: Measure): number | null {
  const values = finishedSamples(result).flatMap((sample) => sample[measure] ?? []);
  return values.length > 0 ? median(values) : null;
}

/** The one or two trials whose times make the median. */
export function middleSamples(result: Result): Sample[] {
  const sorted = finishedSamples(result).toSorted((a, b) => a.totalMs - b.totalMs);
  return sorted.slice(Math.floor((sorted.length - 1) / 2), Math.floor(sorted.length / 2) + 1);
}

/** What stands in place of a figure that a result lacks. */
export function absence(result: Result): string {
  return result.status === "ok" ? UNAVAILABLE : result.status;
}

export function figureOf(result: Result, value: number | null | undefined, format: (value: number) => string): string {
  return value == null || result.status !== "ok" ? absence(result) : format(value);
}
