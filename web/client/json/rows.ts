import { Fault } from "../fault.ts";
import { TextReader } from "./text-reader.ts";
import { EXPECTED_SHAPE, findRows, MAX_WRAPPER_DEPTH } from "./unwrap.ts";
import { expect, hasItem, type JsonObject, type JsonValue, parseKey, parseValue, peek } from "./value.ts";

/** The keys that lead to the array of rows (none, if the file is that array), or `"lines"` for JSON Lines. */
export type Layout = string[] | "lines";

const BATCH = { rows: 16_384, characters: 2 * 2 ** 20 };

async function* itemsOf(reader: TextReader, open: "[" | "{"): AsyncGenerator<void> {
  await reader.take((cursor) => expect(cursor, open));
  const close = open === "[" ? "]" : "}";
  for (let first = true; await reader.take((cursor) => hasItem(cursor, close, first)); first = false) yield;
}

/** Reads past one value of any size, and gives its outline: objects with their keys, arrays with one stand-in item. */
async function outline(reader: TextReader, depth = 0): Promise<unknown> {
  const next = await reader.take(peek);
  if (next === "[") {
    const items: unknown[] = [];
    for await (const _ of itemsOf(reader, "[")) {
      const item = await reader.take(parseValue);
      items[0] ??= item instanceof Map ? {} : 0;
    }
    return items;
  }
  if (next === "{" && depth < MAX_WRAPPER_DEPTH) {
    const members: [string, unknown][] = [];
    for await (const _ of itemsOf(reader, "{")) {
      members.push([await reader.take(parseKey), await outline(reader, depth + 1)]);
    }
    return Object.fromEntries(members);
  }
  await reader.take(parseValue);
  return 0;
}

/** An object alone is one line of JSON Lines, unless it looks like a table in a shape that is not read. */
function layoutOfLoneObject(object: Record<string, unknown>): Layout {
  const path = findRows(object)?.path;
  if (path) return path;
  const members = Object.values(object);
  if (members.length > 0 && members.every((member) => typeof member === "object")) {
    throw new Fault(`holds columns or keyed rows. ${EXPECTED_SHAPE} In pandas, pass orient="records".`);
  }
  return "lines";
}

export async function findLayout(chunks: AsyncIterable<Uint8Array>, objectsAreRows = false): Promise<Layout> {
  const reader = new TextReader(chunks);
  try {
    if ((await reader.take(peek)) !== "{") return [];
    if (objectsAreRows) return "lines";
    const first = (await outline(reader)) as Record<string, unknown>;
    return (await reader.take(peek)) === "" ? layoutOfLoneObject(first) : "lines";
  } finally {
    await reader.close();
  }
}

/** Yields whenever the reader stands before a row. */
async function* rowStarts(reader: TextReader, layout: Layout): AsyncGenerator<void> {
  if (layout === "lines") {
    while (await reader.take(peek)) yield;
  } else if (layout.length === 0) {
    // Pages of an API, saved one after another, are several arrays.
    do yield* itemsOf(reader, "[");
    while (await reader.take(peek));
  } else {
    yield* wrappedRowStarts(reader, layout);
  }
}

async function* wrappedRowStarts(reader: TextReader, [name, ...rest]: string[]): AsyncGenerator<void> {
  if (name === undefined) return yield* itemsOf(reader, "[");
  for await (const _ of itemsOf(reader, "{")) {
    if ((await reader.take(parseKey)) === name) yield* wrappedRowStarts(reader, rest);
    else await outline(reader);
  }
}

function asRow(value: JsonValue, reader: TextReader): JsonObject {
  if (value instanceof Map) return value;
  throw new Fault(`has a row that is not an object, at line ${reader.line}. ${EXPECTED_SHAPE}`);
}

export async function* readJsonRows(
  chunks: AsyncIterable<Uint8Array>,
  layout: Layout,
  batchRows = BATCH.rows,
): AsyncGenerator<JsonObject[]> {
  const reader = new TextReader(chunks);
  try {
    let rows: JsonObject[] = [];
    let start = 0;
    for await (const _ of rowStarts(reader, layout)) {
      rows.push(asRow(await reader.take(parseValue), reader));
      if (rows.length < Math.min(batchRows, BATCH.rows) && reader.position - start < BATCH.characters) continue;
      start = reader.position;
      yield rows;
      rows = [];
    }
    if (rows.length > 0) yield rows;
  } finally {
    await reader.close();
  }
}
