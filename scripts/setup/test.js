import { ensureChromium } from "./browser.js";
import { installPackages } from "./install.js";
import { run } from "./run.js";

const isInterop = process.argv[2] === "interop";
const filters = process.argv.slice(isInterop ? 3 : 2);

installPackages();
if (!isInterop) {
  run("npm", ["run", "--silent", "lint"]);
  run("npm", ["run", "--silent", "typecheck"]);
}
run("npm", ["run", "--silent", "build"]);
const projects = isInterop ? ["--project=interop"] : ["--project=unit", "--project=browser"];
run("vitest", ["run", ...projects, ...filters], { CHROME_PATH: await ensureChromium() });
