import { batch } from "@preact/signals";
import type { Checkpoint, RaceEvent, RaceOptions } from "../../race/events.ts";
import { formatCount } from "../../race/figures.ts";
import type { Plan } from "../../race/plan.ts";
import type { Report } from "../../race/report.ts";
import { messageOf } from "../attempt.ts";
import { saveRun } from "../runs/store.ts";
import { activity, headlines, painted, progress, whileTiming } from "./activity.ts";
import { racePlan } from "./driver.ts";
import { forgetRace, forgetTrial, noteTrial, takeInterrupted } from "./interrupted.ts";
import { lacksTable, withoutWebAssembly } from "./missing.ts";
import { nextRace, type ReadyRace, readyRace } from "./plan.ts";
import { ask } from "./question.ts";
import { latest, loadPlan, notice, opened, type Preview, showTab } from "./view.ts";

const INTERRUPTED = "The page hung, crashed or was reloaded during this trial.";

export function runDraft(): Promise<void> {
  return showingErrors(async () => {
    const { value, problem } = nextRace.value;
    if (!value) throw new Error(problem);
    await run(value);
  });
}

async function showingErrors(work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    notice.value = { kind: "error", text: messageOf(error) };
    showTab("result");
  }
}

async function run({ plan, hosts, headers }: ReadyRace, resume?: RaceOptions["resume"]): Promise<void> {
  if (activity.value) return;
  const missing = "WebAssembly" in globalThis ? undefined : withoutWebAssembly(plan);
  if (missing) throw new Error(missing);
  if (await lacksTable(plan)) return showTab("own");
  if (hosts.length > 0 && !(await confirmLive(hosts))) return;
  const stopper = new AbortController();
  let preview: Preview | undefined;
  const onEvent = (event: RaceEvent): Promise<void> | undefined => {
    if (event.type !== "preview") return showEvent(event);
    preview = event;
  };
  notice.value = undefined;
  showTab("result");
  const report = await whileTiming("Getting ready", { stop: () => stopper.abort() }, async () => {
    const options = { signal: stopper.signal, headers, onEvent, confirmHang, resume };
    const report = await racePlan(plan, options).finally(forgetRace);
    if (hasResults(report)) showLatest(report, preview);
    else notice.value = { kind: "warning", text: "The race was stopped before anything was measured." };
    return report;
  });
  if (hasResults(report)) await keep(report);
}

/** The race waits for what this returns, so whatever it draws is drawn before the next trial. */
function showEvent(event: RaceEvent): Promise<void> | undefined {
  switch (event.type) {
    case "progress":
      progress.value = event;
      return painted();
    case "heat-end":
      headlines.value = event.report.heats.map(({ verdict }) => verdict.text.split("\n", 1).join());
      return painted();
    case "trial-start":
      noteTrial(event.checkpoint);
      return;
    case "trial-end":
      forgetTrial();
  }
}

function hasResults({ heats }: Report): boolean {
  return heats.some(({ results }) => results.some(({ samples, status }) => samples.length > 0 || status === "failed"));
}

function showLatest(report: Report, preview?: Preview): void {
  batch(() => {
    latest.value = { report, preview };
    if (opened.value && !isComparable(opened.value.report.plan, report.plan)) opened.value = undefined;
  });
}

/** Two races are set side by side only if they have a heat in common. */
function isComparable(one: Plan, other: Plan): boolean {
  const sharesRows = one.rows.some((rows) => other.rows.includes(rows));
  return one.need === other.need && sharesRows && one.links.some((link) => other.links.includes(link));
}

async function keep(report: Report): Promise<void> {
  await saveRun(report).catch((error) => {
    const text = `This browser would not keep the result (${messageOf(error)}). Export it, or it is gone with the tab.`;
    notice.value = { kind: "warning", text };
  });
}

function confirmLive(hosts: ReadyRace["hosts"]): Promise<boolean> {
  return ask({
    title: "Call live endpoints?",
    paragraphs: [
      ...hosts.map(
        ({ host, requests, note = "" }) => `${host} will get up to ${formatCount(requests)} requests. ${note}`,
      ),
      "Each may be billed. An endpoint that answers 401 or 429 is not called again.",
    ],
    yes: "Send the requests",
    no: "Cancel",
  });
}

async function confirmHang(warning: string): Promise<boolean> {
  const paragraphs = [warning, "If it does hang, reload the page: the trial is then recorded as failed."];
  const answer = await ask({ title: "This may hang the page", paragraphs, yes: "Run it anyway", no: "Skip it" });
  await painted();
  return answer;
}

/** After a reload in mid-trial: records that trial as failed, and offers to go on. Nothing runs until asked. */
export async function recoverInterrupted(): Promise<void> {
  const checkpoint = takeInterrupted();
  if (!checkpoint) return;
  await showingErrors(async () => {
    const report = await recordFailure(checkpoint);
    const goOn = (): Promise<void> => run(readyRace(report.plan), { checkpoint, reason: INTERRUPTED });
    loadPlan(report.plan);
    showLatest(report);
    notice.value = {
      kind: "warning",
      text: checkpoint.contender
        ? `The last race was interrupted in a trial of ${checkpoint.contender}, which is recorded as failed.`
        : "The last race was interrupted between two trials. What it had measured is kept.",
      action: { label: "Go on with the race", run: () => showingErrors(goOn) },
    };
    await keep(report);
  });
}

/** A race that is resumed and stopped at once runs no trial, and reports what it has. */
function recordFailure(checkpoint: Checkpoint): Promise<Report> {
  return racePlan(checkpoint.report.plan, { resume: { checkpoint, reason: INTERRUPTED }, signal: AbortSignal.abort() });
}
