import { formatRatio } from "../../../web/race/figures.ts";

/** A published ratio of a loser's cost to a winner's, and ours for the same pair. */
export interface Claim {
  text: string;
  theirs: number;
  /** Our costs, the published loser's first. */
  ours: [number | null | undefined, number | null | undefined];
}

/** Ratios within this factor of each other agree, as far as different machines can. */
const AGREES_WITHIN = 1.5;
/** A ratio this near to 1 is no lead. */
const LEVEL_WITHIN = 1.1;

export function finding(theirs: number, ours: number): string {
  if (ours < 1 / LEVEL_WITHIN) return "disagrees: the other way round";
  if (ours < LEVEL_WITHIN) return theirs < LEVEL_WITHIN ? "agrees" : "disagrees: about level";
  if (ours > theirs * AGREES_WITHIN) return "same winner, wider gap";
  return ours < theirs / AGREES_WITHIN ? "same winner, narrower gap" : "agrees";
}

export function claimTable(claims: Claim[]): string[][] {
  const rows = claims.map(({ text, theirs, ours: [loser, winner] }) => [
    text,
    formatRatio(theirs),
    ...(loser && winner ? [formatRatio(loser / winner), finding(theirs, loser / winner)] : ["unavailable", "unknown"]),
  ]);
  return [["ratio", "theirs", "ours", "finding"], ...rows];
}
