import { run } from "./setup/run.js";

// Runs every property test named "fuzz" on fresh seeds: npm run fuzz [SECONDS_EACH] [TEST_FILE...]
const [seconds = "180", ...files] = process.argv.slice(2);
const timeoutMs = (Number(seconds) + 120) * 1000;
run("vitest", ["run", "--project=unit", "--testNamePattern=fuzz", `--testTimeout=${timeoutMs}`, ...files], {
  FUZZ_SECONDS: seconds,
});
