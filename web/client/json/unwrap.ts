import type { Row } from "../types.ts";

/** What APIs call the member that holds their rows. It decides only where several members could. */
const USUAL_NAMES = new Set(["data", "rows", "records", "results", "items", "value", "hits", "features"]);

/** As in GraphQL's `{"data": {"shop": {"orders": {"nodes": […]}}}}`. */
export const MAX_WRAPPER_DEPTH = 4;

export const EXPECTED_SHAPE = 'Bowshot reads an array of row objects, or an object that wraps one: {"data": [{…}]}.';

interface Candidate {
  path: string[];
  items: unknown[];
}

function isObject(value: unknown): value is Row {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function arraysIn(value: unknown, path: string[]): Candidate[] {
  if (Array.isArray(value)) return [{ path, items: value }];
  if (!isObject(value) || path.length === MAX_WRAPPER_DEPTH) return [];
  return Object.entries(value).flatMap(([key, member]) => arraysIn(member, [...path, key]));
}

/** Where the rows are, if anywhere. It looks at no more than the first item of each array. */
export function findRows(parsed: unknown): Candidate | undefined {
  const arrays = arraysIn(parsed, []);
  const usual = arrays.filter(({ path }) => USUAL_NAMES.has(path.at(-1)?.toLowerCase() ?? ""));
  const underUsual = arrays.filter(({ path }) => USUAL_NAMES.has(path[0]?.toLowerCase() ?? ""));
  // With `{"columns": [{…}], "data": [[…]]}` the rows are `data`, unreadable as they are, and never `columns`.
  const pool = [usual, underUsual, arrays].find((candidates) => candidates.length > 0) ?? [];
  const found = pool.filter(({ items }) => isObject(items[0]));
  if (found.length > 1) {
    const names = found.slice(0, 5).map(({ path }) => JSON.stringify(path.join(".")));
    throw new Error(`The JSON holds several arrays of rows (${names.join(", ")}). Keep only the one to read.`);
  }
  if (found[0]) return found[0];
  return usual[0] ?? (pool.length === 1 && pool[0]?.items.length === 0 ? pool[0] : undefined);
}

/** The rows of a parsed reply: an array of objects, or an object that wraps one. */
export function rowsOf(parsed: unknown): Row[] {
  const items = Array.isArray(parsed) ? parsed : findRows(parsed)?.items;
  if (!items) throw new Error(`The JSON holds no array of rows. ${EXPECTED_SHAPE}`);
  if (items.length > 0 && !isObject(items[0])) throw new Error(`The JSON's rows are not objects. ${EXPECTED_SHAPE}`);
  return items as Row[];
}
