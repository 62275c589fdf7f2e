import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

/**
 * The path of a Chromium for the tests: one that is already here, or else a new one. Call it after the build.
 * @returns {Promise<string>}
 */
export async function ensureChromium() {
  /** @type {typeof import("../bowshot/find-browser.ts")} */
  const { findBrowser } = await import(new URL("../../dist/scripts/bowshot/find-browser.js", import.meta.url).href);
  const { chromium } = await import("playwright-core");
  /** @type {(program: string, ...args: string[]) => boolean} */
  const succeeds = (program, ...args) =>
    spawnSync(program, args, { stdio: "inherit", shell: process.platform === "win32" }).status === 0;

  try {
    return findBrowser("chromium");
  } catch (error) {
    if (!process.env.CHROME_PATH) {
      if (existsSync(chromium.executablePath())) return chromium.executablePath();
      console.error("No browser was found. Installing Chromium…");
      const mayUseApt = process.getuid?.() === 0 && existsSync("/etc/debian_version");
      if (mayUseApt && succeeds("apt-get", "update") && succeeds("apt-get", "install", "--yes", "chromium")) {
        return findBrowser("chromium");
      }
      if (succeeds("playwright-core", "install", "--no-shell", "chromium")) return chromium.executablePath();
    }
    console.error(/** @type {Error} */ (error).message);
    return process.exit(1);
  }
}
