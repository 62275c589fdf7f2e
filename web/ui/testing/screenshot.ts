// Takes docs/screenshot.png from a real default race. After a build: npx tsx web/ui/testing/screenshot.ts
import { fileURLToPath } from "node:url";
import { launchChromium } from "../../../scripts/testing/browser.ts";
import { startServe } from "../../../scripts/testing/command.ts";

const [server, browser] = await Promise.all([startServe(), launchChromium()]);
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 1120 } });
  await page.goto(server.url);
  await page.getByRole("button", { name: "Run race" }).click();
  await page.locator(".plot").first().waitFor({ timeout: 180_000 });
  await page.mouse.move(0, 0);
  await page.screenshot({ path: fileURLToPath(new URL("../../../docs/screenshot.png", import.meta.url)) });
} finally {
  await Promise.all([browser.close(), server.close()]);
}
