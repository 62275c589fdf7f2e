import puppeteer from "puppeteer-core";
import { expect, test } from "vitest";
import { closedAfterTest } from "../../../edge-proxy/testing/bridged.ts";
import { findBrowser } from "../../../scripts/bowshot/find-browser.ts";
import { hasFirefox } from "../../../scripts/testing/firefox.ts";
import { linkTo, serveAsFiles } from "../testing/playground.ts";

test.skipIf(!hasFirefox)("in Firefox, on a file host, the console queries, cancels and writes a file", async () => {
  const host = closedAfterTest(await serveAsFiles());
  const browser = closedAfterTest(
    await puppeteer.launch({ browser: "firefox", executablePath: findBrowser("firefox") }),
  );
  const page = await browser.newPage();
  page.setDefaultTimeout(90_000);
  await page.goto(await linkTo({ table: "wide", rows: [1000] }, host.url));
  const press = (label) => page.locator(`::-p-xpath(//*[@id="panel-sql"]//button[.="${label}"])`).click();
  const says = (text) =>
    page.waitForFunction((it) => document.querySelector("#panel-sql").textContent.includes(it), {}, text);
  const run = async (sql) => {
    await page.$eval(
      "#panel-sql textarea",
      (editor, value) => Object.assign(editor, { value }).dispatchEvent(new Event("input")),
      sql,
    );
    await press("Run query");
  };

  await page.locator("#tab-sql").click();
  await press("Open in DuckDB");
  await says("100 rows in");
  await run("SELECT sum(hash(i)) FROM range(1e15::BIGINT) r(i)");
  await says("Running");
  await press("Cancel");
  await says("Cancelled.");
  await run("SELECT count(*) * 9007199254740.993 AS n FROM t");
  await says("1 row in");
  expect(await page.$eval('[aria-label="Answer"] td', (cell) => cell.textContent)).toBe("9007199254740993.000");
  // The file is made, but not left in the user's downloads.
  await page.evaluate("HTMLAnchorElement.prototype.click = () => {}");
  await press("Download Parquet");
  await says("Saved answer.parquet");
});
