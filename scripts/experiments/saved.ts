import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "../setup/run.js";

export const DOCS = join(projectRoot, "docs");
export const RESULTS = join(DOCS, "results");

const pathOf = (id: string): string => join(RESULTS, `${id}.json`);

/** `id` is `EXPERIMENT.STEP`. A race is saved as its report, which the playground can open. */
export function saveResult(id: string, result: unknown): void {
  mkdirSync(RESULTS, { recursive: true });
  writeFileSync(pathOf(id), `${JSON.stringify(result)}\n`);
}

export function forgetResult(id: string): void {
  rmSync(pathOf(id), { force: true });
}

/** Nothing, for a step that has not been run. */
export function savedResult<Result>(id: string): Result | undefined {
  return existsSync(pathOf(id)) ? JSON.parse(readFileSync(pathOf(id), "utf8")) : undefined;
}
