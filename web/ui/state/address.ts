import { tableLabel } from "../../../fixtures/tables/reference.ts";
import { withheldNotice } from "../../race/disclosure.ts";
import { type Plan, parsePlan } from "../../race/plan.ts";
import { decodeShare, encodeShare, isShare } from "../../race/share.ts";
import { attempt, messageOf } from "../attempt.ts";
import type { Draft } from "../form/draft.ts";
import { activity } from "./activity.ts";
import { lacksTable } from "./missing.ts";
import { draft, draftPlan } from "./plan.ts";
import { latest, loadPlan, notice, opened, openReport, showTab, tab } from "./view.ts";

/** Browsers limit how often a page may rewrite its address, and a person types faster than that. */
const WRITE_DELAY_MS = 150;

/** The draft that the address already stands for. A sender's link stays whole until the plan is edited. */
let inAddress: Draft | undefined;

/** Opens the link in the address bar, and from then on keeps the plan there. It never starts a race. */
export async function followAddress(): Promise<void> {
  await openAddress();
  addEventListener("hashchange", () => {
    activity.value?.stop?.();
    openAddress();
  });
  let timer: ReturnType<typeof setTimeout>;
  draftPlan.subscribe(({ value: plan }) => {
    clearTimeout(timer);
    if (plan && draft.peek() !== inAddress) timer = setTimeout(writeAddress, WRITE_DELAY_MS, plan, draft.peek());
  });
}

async function openAddress(): Promise<void> {
  // The address leaves out endpoints, bodies and SQL, as any link does. This tab's history has them, for a reload.
  const own = attempt(() => parsePlan(history.state.plan)).value;
  try {
    if (own) loadPlan(own);
    else if (isShare(location.href)) await openShare(location.href);
    else if (location.hash.length > 1) throw new Error("This link is damaged: what follows its # is not a plan.");
  } catch (error) {
    notice.value = { kind: "error", text: messageOf(error) };
  }
  inAddress = draft.peek();
}

async function openShare(url: string): Promise<void> {
  const { plan, report } = await decodeShare(url);
  if (report) {
    openReport({ report, from: "sender" });
  } else {
    [latest.value, opened.value] = [undefined, undefined];
    const incomplete = withheldNotice(plan);
    notice.value = incomplete ? { kind: "warning", text: incomplete } : undefined;
    loadPlan(plan);
    tab.value = "result";
  }
  askForTable(plan, report !== undefined);
}

/** The tab for the user's tables does the asking. A sender's charts come first, and so only point to it. */
async function askForTable(plan: Plan, hasCharts: boolean): Promise<void> {
  if (!(await lacksTable(plan))) return;
  if (!hasCharts) return showTab("own");
  notice.value = {
    kind: "info",
    text: `A link never carries a table's values. To run this plan, ask the sender for ${tableLabel(plan.table)}.`,
    action: { label: "Add the file", run: addFile },
  };
}

function addFile(): void {
  notice.value = undefined;
  showTab("own");
}

async function writeAddress(plan: Plan, written: Draft): Promise<void> {
  // A plan too large for a link leaves the address bare, which is better than stale. Share says why.
  const url = await encodeShare(plan, location.href).catch(() => location.pathname + location.search);
  if (written !== draft.peek()) return;
  history.replaceState({ plan }, "", url);
  inAddress = written;
}
