/** What the browser's own timing says of some requests. */
export interface Resources {
  /** Their bodies as sent. Null where the browser withholds that. */
  encodedBytes: number | null;
  httpVersion: string | null;
}

export type ReadResources = (matches: (entry: PerformanceEntry) => boolean, requests?: number) => Promise<Resources>;

/** An entry is queued a moment after its body has ended, and never for a body that was cancelled. */
const ENTRY_DELAY_MS = 10;
const TRIES = 10;

/** Watches this thread's requests, until the function that it returns is called. */
export function watchResources(): ReadResources {
  const seen: PerformanceEntry[] = [];
  const observer = new PerformanceObserver((list) => seen.push(...list.getEntries()));
  observer.observe({ type: "resource" });
  return async (matches, requests = 1) => {
    let entries: PerformanceResourceTiming[] = [];
    for (let tries = 0; tries < TRIES && entries.length < requests; tries++) {
      await new Promise((resolve) => setTimeout(resolve, ENTRY_DELAY_MS));
      seen.push(...observer.takeRecords());
      entries = seen.filter(matches) as PerformanceResourceTiming[];
    }
    observer.disconnect();
    const bytes = entries.reduce((sum, entry) => sum + entry.encodedBodySize, 0);
    return {
      encodedBytes: (entries.length >= requests && bytes) || null,
      httpVersion: entries.find((entry) => entry.nextHopProtocol)?.nextHopProtocol ?? null,
    };
  };
}
