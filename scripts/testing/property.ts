/**
 * Settings for fast-check. A test run is seeded and quick. With FUZZ_SECONDS set, as `npm run fuzz` does,
 * a property takes a fresh seed and runs for that long.
 */
export function propertySettings(numRuns = 200) {
  const seconds = Number(process.env.FUZZ_SECONDS);
  if (!seconds) return { seed: 20_240_229, numRuns };
  return { numRuns: Number.MAX_SAFE_INTEGER, interruptAfterTimeLimit: seconds * 1000 };
}
