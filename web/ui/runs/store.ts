import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import type { Report } from "../../race/report.ts";
import { describePlan, headlineOf } from "../describe-plan.ts";
import { MAX_PAST_RUNS } from "../limits.ts";

/** A run as the browser keeps it. The report stays text, and is checked only when it is opened. */
export interface StoredRun {
  version: number;
  /** When the race began. A race that was interrupted and went on keeps its one entry. */
  date: string;
  title: string;
  headline: string;
  report: string;
}

interface RunsSchema extends DBSchema {
  runs: { key: string; value: StoredRun };
}

async function withRuns<Value>(work: (database: IDBPDatabase<RunsSchema>) => Promise<Value>): Promise<Value> {
  const database = await openDB<RunsSchema>("bowshot-runs", 1, {
    upgrade: (created) => created.createObjectStore("runs", { keyPath: "date" }),
  });
  return work(database).finally(() => database.close());
}

export function saveRun(report: Report): Promise<void> {
  const run = {
    version: 1,
    date: report.environment.date,
    title: describePlan(report.plan),
    headline: headlineOf(report),
    report: JSON.stringify(report),
  };
  return withRuns(async (database) => {
    await database.put("runs", run);
    const dates = await database.getAllKeys("runs");
    await Promise.all(dates.slice(0, -MAX_PAST_RUNS).map((date) => database.delete("runs", date)));
  });
}

/** The newest first. */
export function listRuns(): Promise<StoredRun[]> {
  return withRuns(async (database) => (await database.getAll("runs")).reverse());
}

export function removeRun(date: string): Promise<void> {
  return withRuns((database) => database.delete("runs", date));
}
