import type { Load } from "./contender.ts";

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

export function tooLongForAString(length?: number): Error {
  const size = length ? `, about ${millions(length)} characters,` : "";
  return new Error(
    `The JSON${size} is too long for a string: this browser's end at ${millions(longestString())} characters. ` +
      "JSON Lines and Arrow are read in parts.",
  );
}

/** Reads the body, then parses it. `Response.json()` is no faster, and would hide the parsing inside the download. */
export async function parsedBody(load: Load): Promise<unknown> {
  const response = await load.fetch(load.url);
  const text = await response.text().catch((error: Error) => {
    throw /string length|overflow|out of memory/i.test(String(error)) ? tooLongForAString() : error;
  });
  if (text === "") {
    // Chromium hands over an empty string in place of one that is too long.
    const size = load.size ?? Number(response.headers.get("content-length") ?? Number.NaN);
    if (size > 0) throw tooLongForAString();
    throw new Error(size === 0 ? "The reply is empty." : "The reply is empty, or too long for a string.");
  }
  return load.decode(() => parsed(text, "JSON"));
}

export function parsed(text: string, format: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new Error(`The reply is not ${format}, or was cut short (${error.message}).`);
  }
}
