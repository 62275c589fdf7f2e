import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { projectRoot, run } from "./run.js";

rmSync(join(projectRoot, "dist"), { recursive: true, force: true });
run("tsc", ["--project", "tsconfig.build.json"]);
run("vite", ["build", "--logLevel", "warn"]);
chmodSync(join(projectRoot, "dist/scripts/bowshot/main.js"), 0o755);
