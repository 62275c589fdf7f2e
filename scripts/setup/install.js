import { statSync } from "node:fs";
import { join } from "node:path";
import { projectRoot, run } from "./run.js";

/**
 * Installs the locked packages, unless they are already there. Only Node's own modules can be used before this.
 * @returns {void}
 */
export function installPackages() {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    console.error(`Bowshot needs Node 20.19 or later, and this is ${process.versions.node}. Install a newer Node.`);
    process.exit(1);
  }
  /** @type {(path: string) => number} */
  const changedAt = (path) => statSync(join(projectRoot, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changedAt("node_modules/.package-lock.json") >= changedAt("package-lock.json")) return;
  // No dependency needs its install script, and our own `prepare` would build a second time.
  run("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"]);
}
