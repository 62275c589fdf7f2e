import { installPackages } from "./install.js";
import { run } from "./run.js";

installPackages();
run("npm", ["run", "--silent", "build"]);
// The server runs in this process, so that it gets Ctrl-C and can shut down cleanly.
process.argv.splice(2, 0, "serve");
await import(new URL("../../dist/scripts/bowshot/main.js", import.meta.url).href);
