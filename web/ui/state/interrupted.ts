import * as v from "valibot";
import type { Checkpoint } from "../../race/events.ts";
import { reportSchema } from "../../race/report.ts";
import { attempt } from "../attempt.ts";

// A trial that hangs or crashes the page can say so only afterwards. Session storage outlives a reload, and is
// this tab's alone. A browser may refuse it, or it may be full: the race then goes on without this safety net.

const RACE_KEY = "bowshot-race";
const TRIAL_KEY = "bowshot-trial";
const storedSchema = v.looseObject({ version: v.literal(1), report: reportSchema, heat: v.number() });

export function noteTrial({ contender, ...race }: Checkpoint): void {
  attempt(() => {
    sessionStorage.setItem(RACE_KEY, JSON.stringify({ version: 1, ...race }));
    sessionStorage.setItem(TRIAL_KEY, contender);
  });
}

export function forgetTrial(): void {
  attempt(() => sessionStorage.removeItem(TRIAL_KEY));
}

export function forgetRace(): void {
  forgetTrial();
  attempt(() => sessionStorage.removeItem(RACE_KEY));
}

/** The race that was under way when this tab last ended, once. Its contender is empty if that was between trials. */
export function takeInterrupted(): Checkpoint | undefined {
  const { value } = attempt(() => ({
    ...v.parse(storedSchema, JSON.parse(sessionStorage.getItem(RACE_KEY) ?? "")),
    contender: sessionStorage.getItem(TRIAL_KEY) ?? "",
  }));
  forgetRace();
  return value;
}
