import { type SpawnOptionsWithoutStdio, spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

export const COMMAND = fileURLToPath(new URL("../../dist/scripts/bowshot/main.js", import.meta.url));

/** Runs the built command to its end. */
export async function bowshot(args: string[], env: Record<string, string> = {}) {
  const child = spawn(process.execPath, [COMMAND, ...args], { env: { ...process.env, ...env } });
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { stdout, stderr, status };
}

/** Starts the built `bowshot serve` on a free port, unless `args` name one. */
export function startServe(args: string[] = [], env: Record<string, string> = {}) {
  return startPrinting(process.execPath, [COMMAND, "serve", "--port", "0", ...args], {
    env: { ...process.env, ...env },
  });
}

/** Starts a server that prints its address once it listens. */
export async function startPrinting(program: string, args: string[], options: SpawnOptionsWithoutStdio) {
  const child = spawn(program, args, options);
  const exited = once(child, "exit");
  let log = "";
  child.stderr.on("data", (chunk) => {
    log += chunk;
  });
  const url = await new Promise<string>((resolve, reject) => {
    child.stdout.on("data", (chunk) => {
      log += chunk;
      const address = /http:\/\/\S+/.exec(String(chunk));
      if (address) resolve(address[0]);
    });
    exited.then(() => reject(new Error(`${args.join(" ")} ended: ${log}`)));
  });
  return {
    url,
    child,
    log: () => log,
    async close() {
      child.kill();
      await exited;
    },
  };
}
