import type { Endpoint } from "comlink";
import type { WorkerScript } from "../reader.ts";

export interface Thread {
  endpoint: Endpoint;
  /** Says whether a read is under way. An idle thread must not keep Node from exiting. */
  setBusy(busy: boolean): void;
  end(): void;
}

/** Node's threads, asked for in a way that bundlers do not follow. */
function nodeThreads(): typeof import("node:worker_threads") | undefined {
  return typeof Worker === "undefined" ? globalThis.process?.getBuiltinModule?.("node:worker_threads") : undefined;
}

function failed(cause: unknown): Error {
  return new Error(
    "The worker stopped, or its script did not load. Check the page's worker-src policy, or read without `worker`.",
    { cause },
  );
}

export function startThread(script: WorkerScript, onFailure: (error: Error) => void): Thread {
  const node = nodeThreads();
  if (node) {
    const [base, relative] = script.path();
    // Node's Worker is no EventTarget, but its ports are.
    const { port1, port2 } = new node.MessageChannel();
    const worker = new node.Worker(new URL(relative, base), { workerData: port2, transferList: [port2], execArgv: [] });
    worker.on("error", (cause) => onFailure(failed(cause))).unref();
    return {
      endpoint: port1 as unknown as Endpoint,
      setBusy: (busy) => (busy ? port1.ref() : port1.unref()),
      end: () => void worker.terminate(),
    };
  }
  if (typeof Worker === "undefined") throw new Error("There are no workers here. Read without the option `worker`.");
  const worker = script.start();
  worker.addEventListener("error", (cause) => onFailure(failed(cause)));
  return {
    endpoint: worker,
    setBusy() {},
    end: () => worker.terminate(),
  };
}

/** Inside a worker, its way to the thread that started it. */
export function parentEndpoint(): Endpoint {
  return nodeThreads()?.workerData ?? globalThis;
}
