import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { parseReport } from "../../race/report-file.ts";
import { messageOf } from "../attempt.ts";
import { describeDate } from "../describe-plan.ts";
import { MAX_PAST_RUNS } from "../limits.ts";
import { Problem } from "../problem.tsx";
import { openReport } from "../state/view.ts";
import { useOutcome } from "../use-outcome.ts";
import { importReport } from "./import-report.ts";
import { listRuns, removeRun, type StoredRun } from "./store.ts";

async function openRun({ version, report }: StoredRun): Promise<void> {
  if (version !== 1) throw new Error("A newer Bowshot saved this run. Reload the page to get that version.");
  openReport({ report: parseReport(report), from: "past" });
}

export function PastRuns(): JSX.Element {
  const stored = useOutcome(listRuns, []);
  const [removed, setRemoved] = useState<string[]>([]);
  const [problem, setProblem] = useState<string>();
  const picker = useRef<HTMLInputElement>(null);
  const act = (action: Promise<void>): void => {
    setProblem(undefined);
    action.catch((error) => setProblem(messageOf(error)));
  };
  const remove = async ({ date }: StoredRun): Promise<void> => {
    await removeRun(date);
    setRemoved((dates) => [...dates, date]);
    picker.current?.focus({ preventScroll: true });
  };
  const runs = stored?.value?.filter(({ date }) => !removed.includes(date));
  return (
    <>
      <p class="hint">This browser keeps your last {MAX_PAST_RUNS} races. Open one, and run it again to compare.</p>
      <label class="field">
        <span>
          Import a report{" "}
          <span class="hint">
            as exported here, or printed by <code>bowshot bench --json</code>
          </span>
        </span>
        <input
          type="file"
          accept=".json,application/json"
          ref={picker}
          onChange={({ currentTarget }) => {
            const file = currentTarget.files?.[0];
            if (file) importReport(file);
            currentTarget.value = "";
          }}
        />
      </label>
      <Problem
        text={problem ?? (stored?.problem && `This browser does not let the page keep runs: ${stored.problem}`)}
      />
      {runs?.length === 0 && <p>No race has been run in this browser yet.</p>}
      <ul class="runs">
        {runs?.map((run) => (
          <li key={run.date}>
            <div>
              <h3>{run.title}</h3>
              <p>{run.headline}</p>
              <p class="hint">{describeDate(run.date)}</p>
            </div>
            <div class="row">
              <button type="button" aria-label={`Open ${run.title}`} onClick={() => act(openRun(run))}>
                Open
              </button>
              <button type="button" class="quiet" aria-label={`Remove ${run.title}`} onClick={() => act(remove(run))}>
                Remove
              </button>
            </div>
          </li>
        ))}
      </ul>
    </>
  );
}
