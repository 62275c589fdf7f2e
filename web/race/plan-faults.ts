import * as v from "valibot";
import { parseLink } from "../../edge-proxy/link.ts";
import { TABLE_NAMES } from "../../fixtures/tables/names.ts";
import { tableLabel } from "../../fixtures/tables/reference.ts";
import { type Entry, entriesOf } from "./entries.ts";
import type { Plan } from "./plan.ts";

type Issue = v.BaseIssue<unknown>;

const KINDS: Record<string, string> = { Array: "a list", Object: "an object", number: "a number", string: "text" };
const grouped = (count: unknown): string => Number(count).toLocaleString("en-US");

/** A sentence for a field that does not fit the schema. */
export function describeIssue(issue: Issue, parent?: string): string {
  const field = [parent, v.getDotPath(issue)].filter(Boolean).join(".");
  const subject = field ? `The plan's "${field}"` : "A plan";
  if (field === "version") return "This plan is of another version than 1. Open it with a newer Bowshot.";
  if (field === "table" && typeof issue.input === "string") {
    return `${issue.received} is not a table. Choose from ${TABLE_NAMES.join(", ")}.`;
  }
  const inner = issue.issues?.find((candidate) => candidate.path);
  if (inner) return describeIssue(inner, field);
  if (issue.expected === "never") return `A plan has no field "${field}". Check its spelling, or remove it.`;
  if (issue.input === undefined && field) return `${subject} is missing.`;
  return `${subject} ${requirementOf(issue)}.`;
}

function requirementOf({ type, requirement, expected, received }: Issue): string {
  switch (type) {
    case "integer":
      return `must be a whole number, not ${received}`;
    case "min_value":
      return `must be at least ${grouped(requirement)}, not ${received}`;
    case "max_value":
      return `is ${grouped(received)}, past the limit of ${grouped(requirement)}`;
    case "min_length":
      return "is empty. Give it at least one item";
    case "max_length":
      return `has ${received} items, past the limit of ${requirement}`;
    case "picklist":
      return `must be one of ${expected?.replace(/[()"]/g, "").replaceAll(" |", ",")}, not ${received}`;
    default:
      return `must be ${KINDS[expected ?? ""] ?? expected}`;
  }
}

/** Throws a sentence for a plan whose fields are well formed, and yet cannot be raced. */
export function checkPlan(plan: Plan): void {
  for (const link of plan.links) parseLink(link);
  const entries = entriesOf(plan);
  for (const entry of entries) if (entry.url) checkRequest(entry, tableLabel(plan.table));
  if (plan.query !== undefined && plan.query.trim() === "") {
    throw new Error("The query is empty. Write one over the table t, or leave it out to read every column.");
  }
  const repeated = plan.columns && firstRepeat(plan.columns);
  if (repeated !== undefined) throw new Error(`The column "${repeated}" is asked for twice. Name it once.`);
  if (entries.some((entry) => !entry.url)) checkOwnTable(plan);
}

function firstRepeat(names: string[]): string | undefined {
  const seen = new Set<string>();
  return names.find((name) => seen.size === seen.add(name).size);
}

function checkRequest({ name, info, request }: Entry, table: string): void {
  if (name === "flight" && request.ticket === undefined) {
    throw new Error("flight needs a ticket to ask your server with. Give one (--ticket), or use flight-sql for SQL.");
  }
  if (name === "flight-sql" && !request.sql?.trim()) {
    throw new Error("flight-sql needs a statement to send to your server. Give one (--sql).");
  }
  if (info.family !== "flight" && request.method === "GET" && request.body !== undefined) {
    throw new Error(`${name} has a body and the method GET, which cannot carry one. Use POST, or remove the body.`);
  }
  // No one quoting is right for every dialect of SQL and every kind of body.
  const usesTable = [request.body, request.sql, request.ticket].some((text) => text?.includes("{table}"));
  if (usesTable && !/^[\w.-]+$/.test(table)) {
    throw new Error(`The name "${table}" would need quoting, so it cannot fill {table}. Write it out in the request.`);
  }
}

function checkOwnTable({ table, rows, columns }: Plan): void {
  if (typeof table === "string" || table.kind !== "own") return;
  const most = Math.max(...rows);
  if (most > table.rows) {
    throw new Error(
      `${table.name} has ${grouped(table.rows)} rows, and the plan asks for ${grouped(most)}. Ask for fewer: repeating rows would flatter compression.`,
    );
  }
  const known = new Set(table.columns.map((column) => column.name));
  const missing = columns?.find((name) => !known.has(name));
  if (missing !== undefined) throw new Error(`${table.name} has no column "${missing}". Check its spelling.`);
}
