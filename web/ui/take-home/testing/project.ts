import { once } from "node:events";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { extname, join } from "node:path";
import { build } from "vite";
import { freePort, startProcess } from "../../../../scripts/interop/process.ts";
import type { Snippet } from "../recipe.ts";

// A user's project, made of nothing but generated code.

/** Bundles each case's browser files with Vite. The page has `window.cases[index]()`, which imports its `load.js`. */
export async function buildSite(root: string, cases: Snippet[][]) {
  for (const [index, snippets] of cases.entries()) {
    mkdirSync(join(root, String(index)), { recursive: true });
    for (const { side, file, code } of snippets)
      if (side === "browser") writeFileSync(join(root, String(index), file), code);
  }
  const imports = cases.map((_, index) => `() => import("./${index}/load.js")`);
  writeFileSync(join(root, "main.js"), `window.cases = [${imports}];`);
  writeFileSync(join(root, "index.html"), '<!doctype html><script type="module" src="./main.js"></script>');
  await build({ root, configFile: false, logLevel: "error", build: { minify: false, reportCompressedSize: false } });
}

const MEDIA_TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

/** Serves the site, and passes `/api` and `/bridge` on untouched, as the notes ask. */
export async function serveSite(root: string) {
  const site = { url: "", backendPort: 0, replies: [], close: () => server.close().closeAllConnections() };
  const server = createServer((incoming, outgoing) => {
    const { url: path, method, headers } = incoming;
    if (/^\/(api|bridge)\//.test(path)) {
      const passed = request({ host: "127.0.0.1", port: site.backendPort, path, method, headers }, (reply) => {
        site.replies.push({ status: reply.statusCode, coding: reply.headers["content-encoding"] });
        reply.pipe(outgoing.writeHead(reply.statusCode, { ...reply.headers, "cache-control": "no-store" }));
      });
      incoming.pipe(passed).on("error", () => outgoing.destroy());
    } else if (MEDIA_TYPES[extname(path)]) {
      outgoing
        .writeHead(200, { "content-type": MEDIA_TYPES[extname(path)] })
        .end(readFileSync(join(root, "dist", path)));
    } else outgoing.writeHead(404).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  site.url = `http://127.0.0.1:${server.address().port}/index.html`;
  return site;
}

/** Runs each server file with the command shown beside it. Only the ports are changed, to free ones. */
export async function runServers(folder: string, snippets: Snippet[], pythonBin: string, tablePath: string) {
  mkdirSync(folder, { recursive: true });
  copyFileSync(tablePath, join(folder, "table.parquet"));
  const ports = { 8000: await freePort(), 8815: await freePort(), 8816: await freePort(), 8817: await freePort() };
  const withPorts = (text) => text.replace(/(?<=port:? |127\.0\.0\.1:)(8000|881[567])\b/g, (port) => ports[port]);
  const started = [];
  const close = () => Promise.all(started.map((child) => child.close("SIGKILL")));
  try {
    for (const { file, code, run } of snippets) {
      writeFileSync(join(folder, file), withPorts(code));
      const [program, ...args] = withPorts(run).split(" ");
      const port = ports[/8000/.test(run + code) ? 8000 : 8815];
      started.push(
        await startProcess(program === "node" ? process.execPath : join(pythonBin, program), args, {
          port,
          cwd: folder,
        }),
      );
    }
  } catch (error) {
    await close();
    throw error;
  }
  return { port: ports[8000], flightPort: ports[8815], close };
}
