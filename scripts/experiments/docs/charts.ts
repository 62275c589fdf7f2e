import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { browseModule } from "../in-page.ts";
import { RESULTS } from "../saved.ts";
import type { Sweep } from "./charts-page.ts";
import { heatsOf } from "./heats.ts";
import { lineitemSweep } from "./http.ts";
import { sweepOf } from "./nextjs.ts";

/** Each chart's file name, and those of its sweeps that have been measured. */
function charts(): [name: string, sweeps: Sweep[]][] {
  const all: Record<string, Sweep[]> = {
    nextjs: ["numeric", "string"].map((table) => ({ title: `${table}, as row objects`, heats: sweepOf(table) })),
    http: [{ title: "lineitem, to the row count", heats: lineitemSweep() }],
    parquet: [{ title: "100,000 rows of events, as columns", heats: heatsOf("parquet.links") }],
  };
  return Object.entries(all).map(([name, sweeps]) => [name, sweeps.filter(({ heats }) => heats.length > 1)]);
}

export function chartBlocks(): Record<string, string> {
  const image = (name: string, sweeps: Sweep[]): string =>
    `![Median time: ${sweeps.map(({ title }) => title).join("; ")}](results/${name}.svg)`;
  return Object.fromEntries(
    charts().map(([name, sweeps]) => [`${name}-chart`, sweeps.length > 0 ? image(name, sweeps) : ""]),
  );
}

export async function drawCharts(): Promise<void> {
  const page = await (await browseModule(new URL("./charts-page.ts", import.meta.url))).open();
  mkdirSync(RESULTS, { recursive: true });
  for (const [name, sweeps] of charts()) {
    const path = join(RESULTS, `${name}.svg`);
    if (sweeps.length === 0) rmSync(path, { force: true });
    else writeFileSync(path, `${await page.evaluate(`subject.drawSweeps(${JSON.stringify(sweeps)})`)}\n`);
  }
}
