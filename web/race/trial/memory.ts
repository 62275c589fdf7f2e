interface MemoryApis {
  memory?: { usedJSHeapSize: number };
  measureUserAgentSpecificMemory?(): Promise<{ bytes: number }>;
}

/** Chromium repeats its last reading of the heap for this long. */
const HEAP_READING_MS = 60;

export function canCollectGarbage(): boolean {
  return typeof globalThis.gc === "function";
}

export function collectGarbage(): void {
  globalThis.gc?.();
}

/** What the page holds once garbage is gone, buffers included. Null where the browser cannot tell. */
export async function bytesInUse(): Promise<number | null> {
  const apis = performance as MemoryApis;
  if (canCollectGarbage() && apis.memory) {
    // Buffers are freed a moment after the collection that finds them dead.
    collectGarbage();
    await new Promise((resolve) => setTimeout(resolve, HEAP_READING_MS));
    collectGarbage();
    return (performance as MemoryApis).memory?.usedJSHeapSize ?? null;
  }
  return (await apis.measureUserAgentSpecificMemory?.().catch(() => undefined))?.bytes ?? null;
}
