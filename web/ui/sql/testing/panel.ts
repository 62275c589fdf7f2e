import axe from "axe-core";
import { expect } from "vitest";
import { button } from "../../testing/playground.ts";

/** One of the page's tabs that has a query editor, as a person works it. */
export async function openPanel(page, name: string) {
  await page.getByRole("tab", { name, exact: true }).click();
  const root = page.getByRole("tabpanel", { name, exact: true });
  const panel = {
    root,
    editor: root.getByRole("textbox", { name: /^SQL/ }),
    status: root.getByRole("status"),
    alert: root.getByRole("alert"),
    /** Waits until the work under way has ended, and gives what the panel says of it. */
    async outcome() {
      await page.evaluate(() => new Promise(requestAnimationFrame));
      await root.locator('button[aria-disabled="true"]', { hasText: "Cancel" }).waitFor();
      return (await panel.status.or(panel.alert).allTextContents()).join("");
    },
    async press(label: string) {
      await button(root, label).click();
      return panel.outcome();
    },
    async start(sql: string) {
      await panel.editor.fill(sql);
      await panel.editor.press("Control+Enter");
    },
    async run(sql: string) {
      await panel.start(sql);
      return panel.outcome();
    },
    /** The visible page of the answer, under its header. */
    cells: () =>
      root
        .getByRole("region", { name: /^(Answer|Preview)$/ })
        .locator("tr")
        .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent))),
  };
  return panel;
}

/** At a phone's width, in light and dark: nothing runs off the page, and axe finds no fault inside `selector`. */
export async function expectUsable(page, selector: string) {
  await page.evaluate(axe.source);
  await page.setViewportSize({ width: 375, height: 800 });
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate((within) => window.axe.run(within), selector);
    expect(violations.map(({ id, nodes }) => [id, nodes[0].html])).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(375);
  }
  expect(await page.evaluate(() => globalThis.broken)).toBeUndefined();
}
