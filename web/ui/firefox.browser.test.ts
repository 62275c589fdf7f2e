import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import puppeteer from "puppeteer-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { findBrowser } from "../../scripts/bowshot/find-browser.ts";
import { startServe } from "../../scripts/testing/command.ts";
import { hasFirefox } from "../../scripts/testing/firefox.ts";
import { linkTo, serveAsFiles } from "./testing/playground.ts";

const CONTENDERS = ["json+gzip", "arrow+zstd@worker", "flight", "parquet"];

async function press(page, name: string) {
  await page.locator(`::-p-xpath(//button[normalize-space()="${name}" and not(@disabled)])`).click();
}

const waitForText = (page, text: string) =>
  page.waitForFunction((wanted) => document.body.textContent.includes(wanted), {}, text);

/** The last cell of each row of the first table that has this caption. */
function lastCells(page, caption: string) {
  return page.$$eval(
    "table",
    (tables, wanted) => {
      const [body] = tables.find((table) => table.caption?.textContent === wanted).tBodies;
      return [...body.rows].map((row) => row.lastChild.textContent);
    },
    caption,
  );
}

async function expectAllAgree(page) {
  await page.waitForSelector(".plot");
  expect(await page.$$eval(".notice.error", (all) => all.map((notice) => notice.textContent))).toEqual([]);
  const checksums = await lastCells(page, "In figures");
  expect(checksums).toEqual(CONTENDERS.map(() => checksums[0]));
  expect(checksums[0]).toMatch(/^[0-9a-f]{8}$/);
}

describe.skipIf(!hasFirefox)("in Firefox", () => {
  let browser: Awaited<ReturnType<typeof puppeteer.launch>>;
  beforeAll(async () => {
    browser = await puppeteer.launch({ browser: "firefox", executablePath: findBrowser("firefox") });
  });
  afterAll(() => browser?.close());

  it.each([
    { origin: "Node origin", serve: startServe },
    { origin: "service worker origin", serve: serveAsFiles },
  ])("races, shares and races a file of one's own on the $origin", async ({ origin, serve }) => {
    const [server, page] = await Promise.all([serve(), browser.newPage()]);
    const folder = mkdtempSync(join(tmpdir(), "bowshot-firefox-"));
    onTestFinished(async () => {
      await page.close();
      await server.close();
      rmSync(folder, { recursive: true });
    });
    page.setDefaultTimeout(90_000);
    await page.setViewport({ width: 1280, height: 1000 });
    await page.goto(
      await linkTo({ rows: [1000], links: ["fibre"], contenders: CONTENDERS, runs: 1, memory: true }, server.url),
    );
    await press(page, "Run race");
    await expectAllAgree(page);
    await waitForText(page, origin);
    expect(await lastCells(page, "Memory held by the result")).toEqual(CONTENDERS.map(() => "unavailable"));

    await press(page, "Share");
    const link = await page.waitForFunction(() => document.querySelector("dialog input[readonly]")?.value);
    const url = await link.jsonValue();
    await page.goto("about:blank");
    await page.goto(url);
    await waitForText(page, "These results are the sender's");
    await expectAllAgree(page);

    const file = join(folder, "orders.json");
    writeFileSync(file, JSON.stringify(Array.from({ length: 200 }, (_, id) => ({ id, name: `order ${id}` }))));
    await press(page, "Your table");
    await (await page.waitForSelector("#panel-own input[type=file]")).uploadFile(file);
    await waitForText(page, "200 rows of orders.json");
    await press(page, "Run race");
    await waitForText(page, "For 200 rows of orders.json");
    await expectAllAgree(page);
  });
});
