import { serveReads } from "./worker/serve.ts";

serveReads([]);
