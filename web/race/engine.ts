import type { Engine } from "../sql/engine.ts";

let started: Promise<Engine> | undefined;

/** This thread's DuckDB. Its code is fetched only by a race that needs it. */
export function raceEngine(): Promise<Engine> {
  started = import("../sql/engine.ts").then(({ loadEngine }) => loadEngine());
  return started;
}

/** Ends DuckDB's worker, if a race started it. */
export async function closeEngine(): Promise<void> {
  const engine = started;
  started = undefined;
  (await engine?.catch(() => undefined))?.close();
}
