import { attempt } from "../attempt.ts";

/** Reads one `Name: value` a line. A faulty line is named by its number, since its text may be a secret. */
export function parseHeaderLines(text: string, host: string): Record<string, string> {
  const headers = new Headers();
  text.split(/\r?\n/).forEach((line, at) => {
    if (line.trim() === "") return;
    const colon = line.indexOf(":");
    const added = attempt(() => headers.append(line.slice(0, Math.max(0, colon)).trim(), line.slice(colon + 1)));
    if (added.problem !== undefined) {
      throw new Error(`Line ${at + 1} of the headers for ${host} is not a header. Write it as Name: value, in ASCII.`);
    }
  });
  return Object.fromEntries(headers);
}
