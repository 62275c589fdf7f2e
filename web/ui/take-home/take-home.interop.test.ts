import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { pythonEnvironment, runToEnd } from "../../../scripts/interop/install.ts";
import { projectRoot } from "../../../scripts/setup/run.js";
import { launchChromium, listen } from "../../../scripts/testing/browser.ts";
import { CONTENDERS } from "../../contenders/list.ts";
import { NEEDS, parsePlan } from "../../race/plan.ts";
import { quoteName, quoteText } from "../../sql/quote.ts";
import { takeHome } from "./take-home.ts";
import { AWKWARD } from "./testing/awkward.ts";
import { buildSite, runServers, serveSite } from "./testing/project.ts";

// Inside the project, so that `bowshot` is this package as built.
const root = join(projectRoot, ".cache", "take-home");
const tablePath = join(root, "table.parquet");
const bin = await pythonEnvironment(fileURLToPath(new URL("../../sql/testing/requirements.txt", import.meta.url)));

const ROWS = Array.from({ length: 300 }, (_, id) => ({ id, [AWKWARD]: `${AWKWARD}${id}`, x: id % 7 ? id / 8 : null }));
const WRITE_TABLE = `
import datetime, decimal, json, sys, pyarrow as pa, pyarrow.parquet as pq
extra = {"day": datetime.date(2024, 2, 29), "price": decimal.Decimal("-1.50")}
pq.write_table(pa.Table.from_pylist([row | extra for row in json.loads(sys.argv[1])]), sys.argv[2])`;
const QUERY = `SELECT count(*) AS n, sum(x) AS x, min(${quoteName(AWKWARD)}) = ${quoteText(`${AWKWARD}0`)} AS same FROM t`;

const WINNERS = CONTENDERS.filter(({ name }) => name !== "bytes");
const cases = WINNERS.flatMap(({ name, codecs }) => [
  ...NEEDS.map((need) => ({ contender: name, need })),
  ...codecs.map((codec) => ({ contender: `${name}+${codec}`, need: "rows" })),
  { contender: `${name}@worker`, need: "columns" },
  { contender: name, need: "rows", columns: ["x", AWKWARD] },
]).concat(
  ["arrow+zstd@worker", "json@worker", "flechette+zstd", "arrow-stock+lz4"].map((contender) => ({
    contender,
    need: "sql",
  })),
  { contender: "parquet+zstd@worker", need: "first" },
  { contender: "flight@worker", need: "open" },
);

function snippetsOf({ contender, need, columns, request }) {
  const entry = request ? { contender, ...request } : contender;
  const query = need === "sql" ? QUERY : undefined;
  const plan = parsePlan({ contenders: [entry], need, columns, query, rows: [300], batchRows: 128, rowGroupRows: 128 });
  return takeHome(plan, contender).snippets;
}

const serverOf = (one) => snippetsOf(one).filter(({ side }) => side === "server");
const serverKey = (one) => JSON.stringify(serverOf(one));

const asked = [];
const endpoint = await listen(async (request) => {
  const cors = { "access-control-allow-origin": "*", "access-control-allow-headers": "*, authorization" };
  if (request.method === "OPTIONS") return new Response(null, { headers: cors });
  const { method, headers, url } = request;
  asked.push({
    method,
    url,
    body: await request.text(),
    token: headers.get("authorization"),
    type: headers.get("content-type"),
  });
  return Response.json({ took: 1, data: ROWS }, { headers: cors });
});
const body = JSON.stringify({ text: AWKWARD });
const live = [
  { contender: `json@worker=${endpoint.url}rows?n={rows}`, need: "rows", columns: ["x", AWKWARD], request: { body } },
  {
    contender: "flight-sql=grpc://127.0.0.1:8815",
    need: "rows",
    request: {
      sql: `SELECT id, x, ${quoteText(AWKWARD)} || id AS ${quoteName(AWKWARD)} FROM t ORDER BY id LIMIT {rows}`,
    },
  },
];

// Cases that share a server run one after another.
cases.sort((a, b) => serverKey(a).localeCompare(serverKey(b)));
const all = [...cases, ...live];

rmSync(root, { recursive: true, force: true });
mkdirSync(root, { recursive: true });
const site = await serveSite(root);
const browser = await launchChromium();
const page = await browser.newPage();
let running: Awaited<ReturnType<typeof runServers>> & { key?: string };

beforeAll(async () => {
  await runToEnd(join(bin, "python"), ["-c", WRITE_TABLE, JSON.stringify(ROWS), tablePath]);
  await buildSite(root, all.map(snippetsOf));
});

afterAll(async () => {
  await Promise.all([running?.close(), browser.close(), endpoint.close()]);
  site.close();
});

async function serve(snippets) {
  const key = JSON.stringify(snippets);
  if (running?.key === key) return;
  await running?.close();
  running = { ...(await runServers(join(root, "server"), snippets, bin, tablePath)), key };
  site.backendPort = running.port;
}

/** What `load()` gives, with typed arrays and bigints made plain. */
async function load(one, headers?) {
  site.replies.length = 0;
  await page.goto(site.url);
  const text = await page.evaluate(
    async ([index, given]) => {
      const result = await (await window.cases[index]()).load(given);
      const plain = (_, value) =>
        ArrayBuffer.isView(value) ? [...value] : typeof value === "bigint" ? Number(value) : value;
      return JSON.stringify({ result, broken: globalThis.broken }, plain);
    },
    [all.indexOf(one), headers],
  );
  expect(JSON.parse(text).broken).toBeUndefined();
  return JSON.parse(text).result;
}

const EXPECTED = {
  open: ROWS.length,
  first: ROWS.slice(0, 100),
  rows: ROWS,
  columns: Object.fromEntries(Object.keys(ROWS[0]).map((name) => [name, ROWS.map((row) => row[name])])),
  sql: [{ n: ROWS.length, x: ROWS.reduce((sum, row) => sum + row.x, 0), same: true }],
};
const PROJECTED = ROWS.map(({ id: _, ...rest }) => rest);

test.for(cases.map((one) => [one.contender, one.need + (one.columns ? " of two columns" : ""), one]))(
  "the code for %s gives the need %s from its own server",
  async ([, , one]) => {
    await serve(serverOf(one));
    const result = await load(one);
    if (one.columns) expect(result).toEqual(PROJECTED);
    else if (one.need === "open") expect(result).toBe(EXPECTED.open);
    else expect(result).toMatchObject(EXPECTED[one.need]);
    if (one.need === "rows" && !one.columns) expect(Number(result[299].price)).toBe(-1.5);
    expect(site.replies[0].coding).toBe(/\+(gzip|br)/.exec(one.contender)?.[1]);
    if (one.columns && /parquet/.test(one.contender)) expect(site.replies.at(-1).status).toBe(206);
  },
);

test("the code for a JSON endpoint sends its body and the caller's headers, and unwraps the rows", async () => {
  expect(await load(live[0], { authorization: "Bearer t" })).toEqual(PROJECTED);
  expect(asked).toEqual([
    { method: "POST", url: `${endpoint.url}rows?n=300`, body, token: "Bearer t", type: "application/json" },
  ]);
});

test("the code for a Flight SQL server bridges to it, and sends its statement", async () => {
  const [roapi] = serverOf({ contender: "flight-sql", need: "rows" });
  await serve([roapi, ...serverOf(live[1])]);
  expect(await load(live[1])).toEqual(ROWS);
});
