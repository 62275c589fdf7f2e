import { expose } from "comlink";
import { parquetChunks } from "../../fixtures/formats/parquet.ts";
import { readBatches } from "../client/index.ts";
import { csvChunks } from "./csv.ts";

async function convert(arrow: Blob, extension: "parquet" | "csv"): Promise<Blob> {
  const batches = readBatches(arrow);
  const parts: Blob[] = [];
  for await (const chunk of extension === "csv" ? csvChunks(batches) : parquetChunks(batches, { codec: "snappy" })) {
    parts.push(new Blob([chunk as BlobPart]));
  }
  return new Blob(parts, { type: extension === "csv" ? "text/csv;charset=utf-8" : "application/vnd.apache.parquet" });
}

export type Convert = typeof convert;

expose(convert);
