import { expect, it } from "vitest";
import { usePlayground } from "./testing/playground.ts";

const playground = usePlayground();

/** Races as a person would, charts and all, without a round trip to the driver for each click. */
function raceInPage(page, times: number) {
  return page.evaluate(async (count) => {
    const until = async (selector) => {
      while (!document.querySelector(selector)) await new Promise(requestAnimationFrame);
    };
    for (let done = 0; done < count; done++) {
      document.querySelector("button.run").click();
      await until(".marker");
      await until(".plot");
    }
  }, times);
}

it("leaks no workers, and under 50 MB, in fifty races", { timeout: 600_000 }, async () => {
  // Each result is about 2 MB, so keeping one a race would pass the limit.
  const page = await playground.open({ rows: [30_000], need: "columns", contenders: ["arrow@worker"], runs: 1 });
  const devtools = await page.context().newCDPSession(page);
  const heldBytes = async () => {
    await devtools.send("HeapProfiler.collectGarbage");
    const { usedSize, embedderHeapUsedSize, backingStorageSize } = await devtools.send("Runtime.getHeapUsage");
    return usedSize + embedderHeapUsedSize + backingStorageSize;
  };
  let started = 0;
  page.on("worker", () => started++);
  const before = await heldBytes();
  await raceInPage(page, 50);
  expect(await page.getByText("failed").count()).toBe(0);
  expect(started).toBeGreaterThanOrEqual(50);
  await expect.poll(() => page.workers().length, { timeout: 10_000 }).toBe(0);
  expect((await heldBytes()) - before).toBeLessThan(50e6);
});
