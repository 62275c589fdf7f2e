import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import type { Server } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { serve } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { chromium } from "playwright-core";
import { build } from "vite";
import { findBrowser, QUIET_CHROMIUM } from "../bowshot/find-browser.ts";

export function launchChromium(args: string[] = []) {
  return chromium.launch({ executablePath: findBrowser("chromium"), args: [...QUIET_CHROMIUM, ...args] });
}

/** Serves a fetch handler on a free loopback port. */
export function listen(fetch: (request: Request, env: unknown) => Response | Promise<Response>) {
  return new Promise<{ url: string; close(): Promise<void> }>((done) => {
    const server = serve({ fetch, port: 0, hostname: "127.0.0.1", overrideGlobalObjects: false }, ({ port }) =>
      done({
        url: `http://127.0.0.1:${port}/`,
        close: () =>
          new Promise((closed) => {
            server.close(() => closed());
            (server as Server).closeAllConnections();
          }),
      }),
    );
  });
}

/**
 * Bundles a module as the only script of a page, with its exports on `window.subject`, and serves that page.
 * `routes` are tried first, so a test can add an origin or set headers.
 */
export async function serveModule(modulePath: string, routes = new Hono()) {
  const root = mkdtempSync(join(tmpdir(), "bowshot-page-"));
  const script = `import * as subject from ${JSON.stringify(resolve(modulePath))}; window.subject = subject;`;
  writeFileSync(join(root, "page.js"), script);
  writeFileSync(join(root, "index.html"), '<!doctype html><script type="module" src="./page.js"></script>');
  await build({
    root,
    configFile: false,
    base: "./",
    logLevel: "error",
    worker: { format: "es" },
    build: { target: "es2023", minify: false },
  });
  const app = new Hono().route("/", routes).use(serveStatic({ root: join(root, "dist") }));
  const server = await listen(app.fetch);
  return {
    url: server.url,
    async close() {
      await server.close();
      rmSync(root, { recursive: true, force: true });
    },
  };
}
