import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DOCS } from "../saved.ts";
import { drawCharts } from "./charts.ts";
import { PAGES, regenerate } from "./pages.ts";

/** Regenerates the pages' tables and code, and the charts, from the saved results and the backends' source. */
export async function writeDocs(): Promise<void> {
  for (const [page, blockOf] of Object.entries(PAGES)) {
    writeFileSync(join(DOCS, page), regenerate(readFileSync(join(DOCS, page), "utf8"), blockOf));
  }
  await drawCharts();
}
