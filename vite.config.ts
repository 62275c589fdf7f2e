import { defineConfig } from "vite";

export default defineConfig({
  root: "web/entry",
  // Relative addresses let the built folder live under any sub-path.
  base: "./",
  build: { outDir: "../../dist/playground", emptyOutDir: true, target: "es2023", chunkSizeWarningLimit: 1000 },
  worker: { format: "es" },
});
