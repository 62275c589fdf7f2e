import { once } from "node:events";
import { get } from "node:http";
import { afterAll, beforeAll, expect, it } from "vitest";
import { createFlightClient } from "../../web/client/flight/index.ts";
import { readRows } from "../../web/client/index.ts";
import { listen } from "../testing/browser.ts";
import { bowshot, startServe } from "../testing/command.ts";

let endpoint: Awaited<ReturnType<typeof listen>>;
let playground: Awaited<ReturnType<typeof startServe>>;

beforeAll(async () => {
  endpoint = await listen((request) => Response.json({ seen: request.headers.get("authorization") }));
  const args = ["--allow", `api=${endpoint.url}`, "--env-header", "api:Authorization=TOKEN"];
  playground = await startServe([...args, "--origin", "https://app.example", "--host-name", "data.example"], {
    TOKEN: "Bearer SECRET",
  });
});
afterAll(() => Promise.all([playground.close(), endpoint.close()]));

const flightUrl = () => /grpc:\S+/.exec(playground.log())[0];
async function statusWith(headers) {
  const [reply] = await once(get(`${playground.url}health`, { headers }), "response");
  reply.resume();
  return reply.statusCode;
}

it("serves the page on loopback, isolated", async () => {
  expect(playground.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  const page = await fetch(playground.url);
  expect(await page.text()).toContain("Bowshot");
  expect(page.headers.get("cross-origin-opener-policy")).toBe("same-origin");
});

it("answers only the host names and origins that it was given", async () => {
  const asked = [
    {},
    { host: "data.example" },
    { host: "other.example" },
    { origin: "https://app.example" },
    { origin: "https://other.example" },
  ];
  expect(await Promise.all(asked.map(statusWith))).toEqual([200, 200, 403, 200, 403]);
});

it("adds a header from the environment, and shows it nowhere", async () => {
  for (const prefix of ["", "link/10mbit/1ms/"]) {
    expect(await (await fetch(`${playground.url}${prefix}relay/api/rows`)).json()).toEqual({ seen: "Bearer SECRET" });
  }
  const info = await (await fetch(`${playground.url}origin/info`)).text();
  expect(info).toContain(endpoint.url);
  expect(info + playground.log()).not.toContain("SECRET");
});

it("names a busy port", async () => {
  const { port } = new URL(playground.url);
  const { stderr, status } = await bowshot(["serve", "--port", port]);
  expect([status, stderr]).toEqual([1, expect.stringContaining(`Port ${port} is already in use`)]);
});

it("runs as a bridge alone, and finishes a stream before it shuts down", async () => {
  const bridge = await startServe(["--bridge-only", "--allow", `tables=${flightUrl()}`]);
  expect((await fetch(bridge.url)).status).toBe(404);
  const client = createFlightClient(`${bridge.url}link/8mbit/0ms/bridge/tables`);
  const exited = once(bridge.child, "exit");
  const rows = await readRows(
    client.doGet("numeric?rows=10000", {
      fetch: (input, init) => fetch(input, init).finally(() => bridge.child.kill("SIGTERM")),
    }),
  );
  expect(rows).toHaveLength(10_000);
  expect(await exited).toEqual([0, null]);
});
