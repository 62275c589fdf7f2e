import type { Load } from "./contender.ts";
import { wholeBody } from "./whole-body.ts";

/** The limits of V8, of SpiderMonkey and of JavaScriptCore. */
const STRING_LIMITS = [2 ** 29 - 24, 2 ** 30 - 2, 2 ** 31 - 1] as const;

/** A repeated character is kept as a tree of halves, so trying a length costs no memory. */
export function longestString(): number {
  const fits = (length: number): boolean => {
    try {
      return " ".repeat(length).length === length;
    } catch {
      return false;
    }
  };
  return STRING_LIMITS.findLast(fits) ?? STRING_LIMITS[0];
}

const millions = (count: number): string => `${Math.round(count / 1e6).toLocaleString("en-US")} million`;

export function tooLongForAString(length: number): Error {
  return new Error(
    `The JSON, of about ${millions(length)} characters, is too long for a string: this browser's longest has ${millions(longestString())}. ` +
      "JSON Lines and Arrow are read in parts.",
  );
}

/** Reads the body, then parses it. testing/json-reading.ts shows that `Response.json()` is no faster. */
export async function parsedBody(load: Load): Promise<unknown> {
  const bytes = await wholeBody(await load.fetch(load.url));
  return load.decode(() => parsed(textOf(bytes), "JSON"));
}

function textOf(bytes: Uint8Array): string {
  if (bytes.length === 0) throw new Error("The reply is empty.");
  try {
    const text = new TextDecoder().decode(bytes);
    // Some versions of Chromium hand over an empty string in place of one that is too long.
    if (text !== "" || bytes.length <= longestString()) return text;
  } catch (error) {
    if (bytes.length <= longestString()) throw error;
  }
  throw tooLongForAString(bytes.length);
}

export function parsed(text: string, format: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new Error(`The reply is not ${format}, or was cut short (${error.message}).`);
  }
}
