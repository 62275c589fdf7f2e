import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { tableFromArrays, tableToIPC } from "apache-arrow";
import { afterAll, beforeAll, expect, it } from "vitest";
import { listen } from "../testing/browser.ts";
import { bowshot, COMMAND, startServe } from "../testing/command.ts";

const stream = tableToIPC(
  tableFromArrays({ id: BigInt64Array.of(9007199254740993n, -1n), x: Float64Array.of(0.1, Number.NaN) }),
);
const EXACT = '{"id":"9007199254740993","x":0.1}\n{"id":"-1","x":"NaN"}\n';

let server: Awaited<ReturnType<typeof startServe>>;
beforeAll(async () => {
  server = await startServe();
});
afterAll(() => server.close());
const flightUrl = () => /grpc:\S+/.exec(server.log())[0];

it("prints a file and standard input as exact JSON", async () => {
  const path = join(mkdtempSync(join(tmpdir(), "bowshot-cat-")), "my table.bin");
  writeFileSync(path, stream);
  expect(await bowshot(["cat", path])).toEqual({ stdout: EXACT, stderr: "", status: 0 });
  const child = spawn(process.execPath, [COMMAND, "cat", "-"]);
  child.stdin.end(stream);
  expect(await text(child.stdout)).toBe(EXACT);
});

it("prints the same rows from Arrow, Parquet, Flight and Flight SQL", async () => {
  const outputs = await Promise.all([
    bowshot(["cat", `${server.url}origin/tables/lineitem.arrows?rows=2500`]),
    bowshot(["cat", `${server.url}origin/tables/lineitem.parquet?rows=2500`]),
    bowshot(["cat", flightUrl(), "--ticket", "lineitem?rows=2500"]),
    bowshot(["cat", flightUrl(), "--sql", "SELECT * FROM lineitem LIMIT 2500"]),
  ]);
  expect(new Set(outputs[0].stdout.trimEnd().split("\n")).size).toBe(2500);
  for (const output of outputs) expect(output).toEqual({ stdout: outputs[0].stdout, stderr: "", status: 0 });
});

it("posts a body with headers, and carries them through no redirect", async () => {
  const seen = [];
  const elsewhere = await listen(() => {
    seen.push("elsewhere");
    return new Response(stream);
  });
  const endpoint = await listen(async (request) => {
    if (request.url.endsWith("moved")) return Response.redirect(elsewhere.url);
    seen.push([request.method, request.headers.get("x-key"), await request.text()]);
    return new Response(stream);
  });
  expect((await bowshot(["cat", endpoint.url, "--body", "{}", "--header", "X-Key: k"])).stdout).toBe(EXACT);
  expect((await bowshot(["cat", `${endpoint.url}moved`, "--header", "X-Key: k"])).status).toBe(1);
  expect(seen).toEqual([["POST", "k", "{}"]]);
  await Promise.all([endpoint.close(), elsewhere.close()]);
});

it("passes on a Flight server's own error", async () => {
  const { stderr, status } = await bowshot(["cat", flightUrl(), "--ticket", "orders"]);
  expect([status, stderr]).toEqual([1, expect.stringContaining("orders")]);
});

it("ends quietly when its pipe closes", async () => {
  const child = spawn(process.execPath, [COMMAND, "cat", `${server.url}origin/tables/numeric.arrows?rows=200000`]);
  const [stderr, exited] = [text(child.stderr), once(child, "exit")];
  await once(child.stdout, "data");
  child.stdout.destroy();
  expect([await stderr, await exited]).toEqual(["", [0, null]]);
});
