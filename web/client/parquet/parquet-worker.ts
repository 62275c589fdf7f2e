import { serveReads } from "../worker/serve.ts";
import { parquet } from "./format.ts";

serveReads([parquet]);
