import { defineConfig } from "vitest/config";

const notOurs = ["**/node_modules/**", "dist/**", ".cache/**"];
const oneAtATime = { exclude: notOurs, fileParallelism: false, testTimeout: 180_000, hookTimeout: 900_000 };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "unit",
          include: ["**/*.test.{ts,tsx}"],
          exclude: [...notOurs, "**/*.browser.test.ts", "**/*.interop.test.ts"],
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      { test: { name: "browser", include: ["**/*.browser.test.ts"], ...oneAtATime } },
      // A test may be the first to need a peer, and then waits for its build.
      { test: { name: "interop", include: ["**/*.interop.test.ts"], ...oneAtATime, testTimeout: 900_000 } },
    ],
  },
});
