export { parsePlan } from "../plan.ts";
export { runRace } from "../run.ts";
export { startFrameProbe } from "../trial/frames.ts";
