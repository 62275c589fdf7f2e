import { contenderInfo, type Family } from "../contenders/list.ts";
import { parseContender } from "../contenders/spec.ts";
import type { Heat, Result, Sample } from "./report.ts";
import { medianOf } from "./statistics.ts";

export function familyOf({ contender }: Result): Family {
  return contenderInfo(parseContender(contender).name).family;
}

export function medianMs(result: Result, part: Exclude<keyof Sample, "panelMs"> = "totalMs"): number | null {
  return medianOf(result.samples, (sample) => sample[part]);
}

/** The results that could win. `bytes` decodes nothing, so it cannot. */
export function finishers(heat: Pick<Heat, "results">): Result[] {
  return heat.results.filter(
    (result) => result.status === "ok" && result.samples.length > 0 && familyOf(result) !== "bytes",
  );
}

/**
 * Rule 6: a live endpoint pays for its encoding and prepared bytes do not, so each kind is ranked among its own.
 * The field that names the heat's winners comes first: the user's own endpoints, where there are two to compare.
 */
export function fieldsOf(heat: Pick<Heat, "results">): Result[][] {
  const live = finishers(heat).filter((result) => result.live);
  const prepared = finishers(heat).filter((result) => !result.live);
  return (live.length > 1 ? [live, prepared] : [prepared, live]).filter((field) => field.length > 0);
}

export function timesOf(field: Result[]): number[][] {
  return field.map(({ samples }) => samples.map(({ totalMs }) => totalMs));
}
