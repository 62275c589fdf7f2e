import { createFlightClient } from "../../web/client/flight/index.ts";
import { type Progress, readColumns, readRows } from "../../web/client/index.ts";
import { startFrameProbe } from "../../web/race/trial/frames.ts";

export type Shape = "columns" | "rows";

export interface ShapeReading {
  rows: number;
  ms: number;
  decodeMs: number;
  longestFrameMs: number | undefined;
}

/** Reads a query's result in one shape, and holds it until the clock stops. */
export async function read(shape: Shape, address: string, sql: string): Promise<ShapeReading> {
  let decodeMs = 0;
  const onProgress = (progress: Progress): void => {
    decodeMs = progress.decodeMs;
  };
  const source = createFlightClient(address).query(sql);
  const probe = await startFrameProbe();
  const start = performance.now();
  const held = await (shape === "rows" ? readRows : readColumns)(source, { onProgress });
  const ms = performance.now() - start;
  const rows = Array.isArray(held) ? held.length : Math.min(...Object.values(held).map(({ length }) => length));
  return { rows, ms, decodeMs, longestFrameMs: (await probe.stop(start))?.longestFrameMs };
}
