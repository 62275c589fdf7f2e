import { readBatches } from "../client/index.ts";
import type { Source } from "../client/types.ts";
import { type Engine, startEngine } from "./engine.ts";
import type { Loaded } from "./insert.ts";
import type { Session } from "./session.ts";

export interface OpenTable extends Loaded {
  engine: Engine;
  session: Session;
}

/** Loads `t` into an engine of its own, so that ending a stuck query never touches a race. */
export async function openTable(
  source: () => Promise<Source>,
  signal: AbortSignal,
  onRows: (rows: number) => void,
): Promise<OpenTable> {
  const engine = await startEngine(signal);
  signal.addEventListener("abort", engine.close);
  try {
    signal.throwIfAborted();
    const session = await engine.connect();
    const batches = readBatches(await source(), { signal, yield: true, onProgress: ({ rows }) => onRows(rows) });
    return { engine, session, ...(await session.loadBatches(batches)) };
  } catch (error) {
    engine.close();
    throw error;
  } finally {
    signal.removeEventListener("abort", engine.close);
  }
}
