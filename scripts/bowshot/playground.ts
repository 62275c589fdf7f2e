import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { startOrigin } from "../../fixtures/origin/origin.node.ts";
import type { AllowedUpstream } from "../../fixtures/origin/protocol.ts";
import type { ServerOptions } from "./server.ts";

const BUILT_PAGE = fileURLToPath(new URL("../../playground", import.meta.url));

interface Playground {
  app: Hono;
  flightUrl: string;
  close(): Promise<void>;
}

/** The built page, and the origin that it races against. */
export async function startPlayground(
  options: NonNullable<ServerOptions["playground"]>,
  listed: () => AllowedUpstream[],
): Promise<Playground> {
  // V8 would run several full collections in one large Flight stream, on the cores that the browser is timed on.
  // A bridge that runs alone keeps the default, which holds less memory.
  setFlagsFromString("--heap-growing-percent=300");
  // Only these three fields may reach the page: the rest are credentials.
  const upstreams = (): AllowedUpstream[] => listed().map(({ name, kind, url }) => ({ name, kind, url }));
  const origin = await startOrigin({ ...options, upstreams });
  const app = new Hono().route("/", origin.app).get(
    "*",
    (context, next) => {
      // Isolation gives the page finer timers, and the only way to measure memory.
      context.header("Cross-Origin-Opener-Policy", "same-origin");
      context.header("Cross-Origin-Embedder-Policy", "credentialless");
      context.header("Cache-Control", "no-cache");
      return next();
    },
    serveStatic({ root: BUILT_PAGE }),
  );
  return { ...origin, app };
}
