export interface Check {
  what: string;
  measured: string;
  target: string;
  holds: boolean;
}

export function megabytes(bytes: number): string {
  return `${(bytes / 1e6).toFixed(0)} MB`;
}

/** Prints a Markdown table, and fails the process if a check does not hold. */
export function report(checks: Check[]): void {
  console.log("| what | measured | target | holds |\n| --- | --- | --- | --- |");
  for (const { what, measured, target, holds } of checks) {
    console.log(`| ${what} | ${measured} | ${target} | ${holds ? "yes" : "no"} |`);
  }
  if (checks.some(({ holds }) => !holds)) process.exitCode = 1;
}
