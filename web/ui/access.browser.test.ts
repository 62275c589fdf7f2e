import axe from "axe-core";
import { expect, it } from "vitest";
import { button, QUICK_PLAN, usePlayground } from "./testing/playground.ts";
import { richReport, sweepReport } from "./testing/reports.ts";

const playground = usePlayground();

async function expectUsable(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const faults = await page.evaluate(async () => {
    const { violations } = await window.axe.run({ resultTypes: ["violations"] });
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 160)}`);
  });
  expect(faults).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBeLessThanOrEqual(0);
}

it.each([
  { colorScheme: "light", viewport: { width: 1280, height: 900 }, report: sweepReport() },
  { colorScheme: "dark", viewport: { width: 375, height: 740 }, report: richReport() },
])("passes axe and fits $viewport.width px in $colorScheme", async ({ report, ...options }) => {
  const page = await playground.open(report, options);
  await page.getByText("In the browser").waitFor();
  await button(page, "Add your endpoint").click();
  await page.getByLabel("Address").fill(`https://a.test/${"long".repeat(30)}`);
  await page.locator("details").evaluateAll((all) => all.map((details) => details.toggleAttribute("open", true)));
  await expectUsable(page);
  const charts = await page.locator("figure").count();
  expect(charts).toBeGreaterThanOrEqual(8);
  expect(await page.locator("figure:has(svg[role=img]):has(table td)").count()).toBe(charts);

  await button(page, "Close").click();
  await expectUsable(page);
  await button(page, "Share the plan").click();
  await page.getByLabel("endpoint addresses").waitFor();
  await expectUsable(page);
  await page.keyboard.press("Escape");
  for (const name of ["Your table", "SQL", "Flight SQL", "Past runs", "Self-audit"]) {
    await page.getByRole("tab", { name, exact: true }).click();
    await page.getByRole("tabpanel").locator("button, input").first().waitFor({ state: "attached" });
    await expectUsable(page);
  }
});

it("plans, races, shares and changes tabs by keyboard alone", async () => {
  const page = await playground.open(QUICK_PLAN);
  const isFocused = (target) => target.evaluate((element) => element === document.activeElement);
  const tabTo = async (target, key = "Tab") => {
    for (let presses = 0; presses < 60 && !(await isFocused(target)); presses++) await page.keyboard.press(key);
    expect(await isFocused(target)).toBe(true);
  };
  for (const rows of ["100", "1k"]) {
    await tabTo(page.getByLabel(rows, { exact: true }));
    await page.keyboard.press("Space");
  }
  await tabTo(button(page, "Run race"), "Shift+Tab");
  await page.keyboard.press("Enter");
  expect(await page.locator(".headline").textContent()).toMatch(/^For 100 rows/);
  expect(await isFocused(button(page, "Run race"))).toBe(true);

  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  expect(await isFocused(page.getByRole("tab", { name: "Result" }))).toBe(true);
  await tabTo(button(page, "Share"));
  await page.keyboard.press("Enter");
  await page.getByRole("dialog").waitFor();
  await page.keyboard.press("Escape");
  expect(await isFocused(button(page, "Share"))).toBe(true);
  await tabTo(page.getByRole("tab", { name: "Result" }), "Shift+Tab");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("ArrowLeft");
  await page.getByRole("heading", { name: /^100 rows of numeric/ }).waitFor();
});
