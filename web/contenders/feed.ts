import type { Load } from "./contender.ts";

/** Hands parts to a consumer as they arrive, and counts as decoding the time in which it waits for none. */
export async function feed<Part, T>(
  load: Load,
  parts: AsyncIterable<Part>,
  consume: (parts: AsyncIterable<Part>) => Promise<T>,
): Promise<T> {
  let waitedMs = 0;
  async function* timed(): AsyncIterable<Part> {
    let since = performance.now();
    for await (const part of parts) {
      waitedMs += performance.now() - since;
      yield part;
      since = performance.now();
    }
    waitedMs += performance.now() - since;
  }
  const start = performance.now();
  const value = await consume(timed());
  load.addDecodeMs(performance.now() - start - waitedMs);
  return value;
}
