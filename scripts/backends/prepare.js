// Runs before the TypeScript scripts, which a fresh clone cannot load yet.

import { installPackages } from "../setup/install.js";
import { run } from "../setup/run.js";

installPackages();
run("npm", ["run", "--silent", "build"]);
