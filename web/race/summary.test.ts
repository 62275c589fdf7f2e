import { expect, it } from "vitest";
import { raceSummary } from "./summary.ts";
import { failureOf, heatOf, resultOf } from "./testing/reports.ts";

/** A result whose time is the same in every round. */
const steady = (contender, totalMs) => {
  const result = resultOf(contender, totalMs);
  return { ...result, samples: result.samples.map((sample) => ({ ...sample, totalMs })) };
};

it("finds the bandwidth at which smaller bytes stop paying for their decoding", () => {
  // Arrow: 8 MB and 20 ms of work. Parquet: 6 MB and 420 ms. They meet at 2 MB in 400 ms, which is 40 Mbit/s.
  const heats = [Number.POSITIVE_INFINITY, 10, 200, 2].map((mbit) =>
    heatOf([steady("arrow", 20 + 64_000 / mbit), steady("parquet", 420 + 48_000 / mbit)], {
      link: Number.isFinite(mbit) ? `${mbit}mbit/20ms` : "local",
    }),
  );
  expect(raceSummary({ heats })).toBe("For 100,000 rows: below about 40 Mbit/s, parquet wins; above that, arrow wins.");
});

it("finds the row count at which a fixed cost is paid off", () => {
  const heats = [100, 10_000, 1_000_000].map((rows) =>
    heatOf([steady("json", 1 + rows / 500), steady("arrow", 8 + rows / 4000)], { rows }),
  );
  expect(raceSummary({ heats })).toBe("On the local link: below about 4,000 rows, json wins; above that, arrow wins.");
});

it("invents no crossover from ties", () => {
  const heats = [
    heatOf([resultOf("json", 10), resultOf("arrow", 10.2)], { rows: 100 }),
    heatOf([resultOf("json", 900), resultOf("arrow", 100)]),
  ];
  expect(raceSummary({ heats })).toMatch(/^arrow wins or ties in all 2 heats/);
});

it("does not say that a contender wins when it only ever ties", () => {
  const heats = [
    heatOf([resultOf("json", 10), resultOf("parquet", 10.1), resultOf("arrow", 90)], { rows: 100 }),
    heatOf([resultOf("json", 900), resultOf("parquet", 101), resultOf("arrow", 100)]),
  ];
  expect(raceSummary({ heats })).toBe("All 2 heats are ties, and each includes parquet.");
});

it("gives the last size that was measured where a winner then fails", () => {
  const heats = [
    heatOf([steady("json", 1), steady("arrow", 5)], { rows: 1000 }),
    heatOf([failureOf("json", "Too long."), steady("arrow", 5000)], { rows: 1e7 }),
  ];
  expect(raceSummary({ heats })).toBe("On the local link: up to 1,000 rows, json wins; above that, arrow wins.");
});

it("has nothing to add to a single heat", () => {
  expect(raceSummary({ heats: [heatOf([steady("json", 9), steady("arrow", 5)])] })).toBeUndefined();
});
