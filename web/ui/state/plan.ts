import { computed, signal } from "@preact/signals";
import { type EndpointUse, endpointUse } from "../../race/endpoints.ts";
import type { RaceOptions } from "../../race/events.ts";
import { type Plan, parsePlan } from "../../race/plan.ts";
import { attempt } from "../attempt.ts";
import { type Draft, draftToPlan, planToDraft } from "../form/draft.ts";
import { parseHeaderLines } from "../form/headers.ts";

export const draft = signal<Draft>(planToDraft(parsePlan({})));

/** Typed headers live here alone: in memory, and by host, so that a changed address never inherits them. */
export const headerLines = signal<ReadonlyMap<string, string>>(new Map());

export function setHeaderLines(host: string, text: string): void {
  headerLines.value = new Map(headerLines.value).set(host, text);
}

export function editDraft(change: Partial<Draft>): void {
  draft.value = { ...draft.value, ...change };
}

export const draftPlan = computed(() => attempt(() => draftToPlan(draft.value)));

export interface ReadyRace {
  plan: Plan;
  hosts: EndpointUse[];
  headers: NonNullable<RaceOptions["headers"]>;
}

export function readyRace(plan: Plan): ReadyRace {
  const hosts = endpointUse(plan);
  const headers = hosts.map(({ host }) => [host, parseHeaderLines(headerLines.value.get(host) ?? "", host)]);
  return { plan, hosts, headers: Object.fromEntries(headers) };
}

/** The race that Run would start, or why it cannot. */
export const nextRace = computed(() => {
  const { value: plan, problem } = draftPlan.value;
  return plan ? attempt(() => readyRace(plan)) : { problem };
});
