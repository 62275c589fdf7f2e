import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { projectRoot } from "../setup/run.js";

const COMMAND = join(projectRoot, "dist", "scripts", "bowshot", "main.js");

type Cleanup = () => unknown;
const cleanups: Cleanup[] = [];

/** Has something run when the script ends, however it ends. */
export function atEnd(cleanup: Cleanup): void {
  cleanups.unshift(cleanup);
}

/** Runs a script that starts servers. A failure is one sentence, and neither it nor Ctrl+C leaves a server behind. */
export async function runScript(script: () => Promise<void>): Promise<never> {
  // npm starts a script in the project's root, and the user's paths are relative to where they typed it.
  process.chdir(process.env.INIT_CWD ?? ".");
  const interrupted = Promise.race(["SIGINT", "SIGTERM", "SIGHUP"].map((signal) => once(process, signal)));
  try {
    await Promise.race([script(), interrupted]);
  } catch (error) {
    console.error((error as Error).message);
    process.exitCode = 1;
  }
  for (const cleanup of cleanups) await cleanup();
  process.exit();
}

/** Starts the built command, whose errors and progress go to this terminal. */
export function spawnBowshot(args: string[], output: "inherit" | "pipe"): ChildProcess {
  const child = spawn(process.execPath, [COMMAND, ...args], { stdio: ["ignore", output, "inherit"] });
  const exited = once(child, "exit");
  atEnd(() => child.kill() && exited);
  return child;
}
