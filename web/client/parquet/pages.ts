import type { Chunk } from "./footer.ts";
import { countAt, readStruct, structAt } from "./thrift.ts";

// Field ids of PageHeader in parquet.thrift. Each kind of page has its count of values as field 1.
const PAGE = { rawBytes: 2, bytes: 3, data: 5, dictionary: 7, dataV2: 8 };

/** A chunk's bytes, and what its page headers declare. */
export interface Pages {
  chunk: Chunk;
  bytes: Uint8Array;
  hasDictionary: boolean;
  /** An estimate of the whole chunk as Arrow. */
  decodedBytes: number;
  /** The decoder allocates this much before it looks at a page's content. */
  largestPageBytes: number;
}

/** Walks the page headers, so that false sizes are caught before the decoder allocates for them. */
export function scanPages(chunk: Chunk, bytes: Uint8Array, width: number): Pages {
  let at = 0;
  let values = 0;
  let dataBytes = 0;
  let largestPageBytes = 0;
  let entryBytes: number | undefined;
  while (chunk.isCut ? at < bytes.length : values < chunk.values) {
    const header = readStruct(bytes, at);
    at = header.end + countAt(header, PAGE.bytes);
    if (at > bytes.length) throw new Error("a page runs past the end of its column");
    const rawBytes = countAt(header, PAGE.rawBytes);
    largestPageBytes = Math.max(largestPageBytes, rawBytes);
    const dictionary = structAt(header, PAGE.dictionary);
    const data = structAt(header, PAGE.data) ?? structAt(header, PAGE.dataV2);
    if (dictionary) {
      const entries = countAt(dictionary, 1);
      if (entries > rawBytes * 8) throw new Error("a dictionary declares more entries than it has room for");
      entryBytes = rawBytes / Math.max(entries, 1);
    } else if (data) {
      values += countAt(data, 1);
      dataBytes += rawBytes;
    }
  }
  return {
    chunk,
    bytes: bytes.subarray(0, at),
    hasDictionary: entryBytes !== undefined,
    decodedBytes: Math.max(dataBytes, Math.max(values, chunk.values) * Math.max(width, entryBytes ?? 0)),
    largestPageBytes,
  };
}
