import type { Table } from "apache-arrow";
import { wrap } from "comlink";
import { END_OF_STREAM, ipcMessages } from "../../fixtures/formats/ipc.ts";
import type { Convert } from "./download-worker.ts";

export const DOWNLOAD_FORMATS = [
  { title: "Arrow", extension: "arrows" },
  { title: "Parquet", extension: "parquet" },
  { title: "CSV", extension: "csv" },
] as const;
export type DownloadFormat = (typeof DOWNLOAD_FORMATS)[number];

const SLICE_MS = 10;

/** A file of the whole table, written without holding up the page. */
export async function encodeDownload(table: Table, { extension }: DownloadFormat, signal: AbortSignal): Promise<Blob> {
  const arrow = await arrowFile(table, signal);
  if (extension === "arrows") return arrow;
  const worker = new Worker(new URL("./download-worker.ts", import.meta.url), { type: "module" });
  try {
    return await new Promise((resolve, reject) => {
      signal.throwIfAborted();
      signal.addEventListener("abort", () => reject(signal.reason));
      worker.addEventListener("error", () => reject(new Error("The file's writer did not load. Reload the page.")));
      wrap<Convert>(worker)(arrow, extension).then(resolve, reject);
    });
  } finally {
    worker.terminate();
  }
}

async function arrowFile(table: Table, signal: AbortSignal): Promise<Blob> {
  const parts: Blob[] = [];
  let sliceEnd = performance.now() + SLICE_MS;
  for await (const { head, body } of ipcMessages(table.batches, { schema: table.schema })) {
    parts.push(new Blob([head, ...body] as BlobPart[]));
    if (performance.now() < sliceEnd) continue;
    await new Promise((resolve) => setTimeout(resolve));
    signal.throwIfAborted();
    sliceEnd = performance.now() + SLICE_MS;
  }
  return new Blob([...parts, END_OF_STREAM], { type: "application/vnd.apache.arrow.stream" });
}
