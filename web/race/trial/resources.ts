/** What the browser's own timing says of some requests. */
export interface Resources {
  /** Their bodies as sent. Null where the browser withholds that. */
  encodedBytes: number | null;
  httpVersion: string | null;
}

/** An entry is queued a moment after its body has ended. */
const ENTRY_DELAY_MS = 10;

/** Watches this thread's requests, until the function that it returns is called. */
export function watchResources(): (matches: (entry: PerformanceResourceTiming) => boolean) => Promise<Resources> {
  const seen: PerformanceEntry[] = [];
  const observer = new PerformanceObserver((list) => seen.push(...list.getEntries()));
  observer.observe({ type: "resource" });
  return async (matches) => {
    await new Promise((resolve) => setTimeout(resolve, ENTRY_DELAY_MS));
    const entries = ([...seen, ...observer.takeRecords()] as PerformanceResourceTiming[]).filter(matches);
    observer.disconnect();
    return {
      encodedBytes: entries.reduce((sum, entry) => sum + entry.encodedBodySize, 0) || null,
      httpVersion: entries.find((entry) => entry.nextHopProtocol)?.nextHopProtocol ?? null,
    };
  };
}
