import { formatContender, parseContender } from "../contenders/spec.ts";
import { formatList } from "./figures.ts";
import type { EndpointRequest, Plan, PlanEntry } from "./plan.ts";
import type { Heat, Report, Result } from "./report.ts";
import { raceSummary } from "./summary.ts";
import { heatVerdict } from "./verdict.ts";

const SECRETS = ["endpoints", "bodies", "sql", "examples"] as const;
/** What a share link leaves out unless it is ticked. */
export type Secret = (typeof SECRETS)[number];
export type Ticked = Partial<Record<Secret, boolean>>;

const LABELS: Record<Secret, string> = {
  endpoints: "endpoint addresses",
  bodies: "request bodies and tickets",
  sql: "SQL",
  examples: "error messages, which may quote example values",
};

/** Stands in for an address. `.invalid` is reserved, so it names no host. */
export const WITHHELD_HOST = "withheld.invalid";
/** Stands in for SQL or a body. A plan that simply lacked them would run, and measure something else. */
const WITHHELD_TEXT = "(withheld)";
const WITHHELD_REASON = "The sender left the reason out.";

export interface Disclosures {
  /** What any link to this content shows, a phrase each. */
  always: string[];
  /** What it shows only when ticked, with the very text at stake. Kinds that the content lacks are not listed. */
  optional: { secret: Secret; label: string; values: string[] }[];
}

const textOf = (entry: PlanEntry): string => (typeof entry === "string" ? entry : entry.contender);
const distinct = (values: (string | undefined)[]): string[] => [...new Set(values.filter((one) => one !== undefined))];
const addressesOf = (plan: Plan): string[] => distinct(plan.contenders.map((one) => parseContender(textOf(one)).url));

/** Whether a text only stands in for one that a sender left out. */
export function isWithheld(text: string | undefined): boolean {
  return text === WITHHELD_TEXT || text === WITHHELD_REASON || Boolean(text?.startsWith(`https://${WITHHELD_HOST}/`));
}

function secretsOf(plan: Plan, report?: Report): Record<Secret, string[]> {
  const requests = [plan.request ?? {}, ...plan.contenders.filter((entry) => typeof entry !== "string")];
  return {
    endpoints: addressesOf(plan),
    bodies: distinct(requests.flatMap(({ body, ticket }) => [body, ticket])),
    sql: distinct([plan.query, ...requests.map(({ sql }) => sql)]),
    examples: distinct(report?.heats.flatMap(({ results }) => results.map(({ reason }) => reason)) ?? []),
  };
}

export function disclosures(plan: Plan, report?: Report): Disclosures {
  const secrets = secretsOf(plan, report);
  const kind = typeof plan.table === "string" ? undefined : plan.table.kind;
  return {
    always: distinct([
      "the plan: contenders, row counts, need and links",
      kind === "own"
        ? "your table's name, row count, column names and types, and its fingerprint; no values"
        : undefined,
      kind === "look-alike"
        ? "column names, types, null rates, string lengths and cardinalities; no values"
        : undefined,
      plan.columns && "the names of the columns asked for",
      report && "the samples, sizes and verdicts, the names of lossy columns, and your browser and processor",
    ]),
    optional: SECRETS.map((secret) => ({
      secret,
      label: LABELS[secret],
      values: secrets[secret].filter((value) => !isWithheld(value)),
    })).filter(({ values }) => values.length > 0),
  };
}

/** Why a shared plan cannot run as it is, if the sender left out something that it needs. */
export function withheldNotice(plan: Plan): string | undefined {
  const secrets = secretsOf(plan);
  const needed = SECRETS.filter((secret) => secrets[secret].some(isWithheld)).map((secret) => LABELS[secret]);
  if (needed.length === 0) return undefined;
  return `The sender left the ${formatList(needed)} out of this plan. Ask for them, or use your own, to run it.`;
}

function relabel(text: string, addresses: string[]): string {
  const spec = parseContender(text);
  if (!spec.url) return text;
  const repeat = /#\d+$/.exec(text)?.[0] ?? "";
  return formatContender({ ...spec, url: `https://${WITHHELD_HOST}/${addresses.indexOf(spec.url) + 1}` }) + repeat;
}

export function redactPlan(plan: Plan, ticked: Ticked): Plan {
  const addresses = addressesOf(plan);
  const contender = (text: string): string => (ticked.endpoints ? text : relabel(text, addresses));
  const unless = (secret: Secret, text: string | undefined): string | undefined =>
    ticked[secret] ? text : text && WITHHELD_TEXT;
  // Variable names never travel: a link must not be able to pick secrets from its recipient's environment.
  const request = ({ method, body, ticket, sql }: EndpointRequest): EndpointRequest => ({
    method,
    body: unless("bodies", body),
    ticket: unless("bodies", ticket),
    sql: unless("sql", sql),
  });
  return {
    ...plan,
    query: unless("sql", plan.query),
    request: plan.request && request(plan.request),
    contenders: plan.contenders.map((entry) =>
      typeof entry === "string" ? contender(entry) : { contender: contender(entry.contender), ...request(entry) },
    ),
  };
}

export function redactReport(report: Report, ticked: Ticked): Report {
  const addresses = addressesOf(report.plan);
  const hidesAddresses = !ticked.endpoints && !addresses.every(isWithheld);
  const plan = redactPlan(report.plan, ticked);
  // An error may quote the address, the body or the SQL, so it travels only if they all do.
  const reasonsTravel = disclosures(report.plan, report).optional.every(({ secret }) => ticked[secret]);
  const redactResult = (result: Result): Result => ({
    ...result,
    contender: hidesAddresses ? relabel(result.contender, addresses) : result.contender,
    reason: result.reason && (reasonsTravel ? result.reason : WITHHELD_REASON),
  });
  const heats = report.heats.map((heat): Heat => {
    const redacted = { ...heat, results: heat.results.map(redactResult) };
    // Verdicts name contenders, addresses and all, so they are written anew and not edited.
    return hidesAddresses ? { ...redacted, verdict: heatVerdict(plan, redacted, report.environment) } : redacted;
  });
  return { ...report, plan, heats, summary: hidesAddresses ? raceSummary({ heats }) : report.summary };
}
