import { cutShort, damaged, Fault, overLimit } from "../fault.ts";
import type { Reading } from "../reading.ts";
import { encrypted, orDamaged } from "./errors.ts";
import { MAX_FOOTER_BYTES } from "./limits.ts";
import type { RandomAccess, Range } from "./random-access.ts";
import { type ColumnSchema, splitSchema } from "./schema.ts";
import { countAt, readStruct, structAt, structsAt, type ThriftStruct, textAt } from "./thrift.ts";

//   "PAR1"  column chunks…  footer  footer length (u32)  "PAR1"
// An encrypted footer has "PARE" at both ends.

// Field ids in parquet.thrift.
export const FILE = { version: 1, schema: 2, rows: 3, rowGroups: 4, metadata: 5, createdBy: 6 };
export const ROW_GROUP = { chunks: 1, bytes: 2, rows: 3 };
export const CHUNK = { path: 1, offset: 2, metadata: 3, indexOffset: 4, indexBytes: 5, crypto: 8 };
export const CHUNK_METADATA = {
  type: 1,
  encodings: 2,
  path: 3,
  codec: 4,
  values: 5,
  rawBytes: 6,
  bytes: 7,
  dataOffset: 9,
  dictionaryOffset: 11,
};

/** The pages of one leaf in one row group. */
export interface Chunk extends Range {
  codec: number;
  values: number;
  /** Where its offset index is, which lists its pages. */
  index?: Range;
  /** Its last pages are left out. */
  isCut?: boolean;
}

export interface RowGroup {
  rows: number;
  /** Throws for a chunk that cannot be read, so that a file's other columns still can. */
  chunk(leaf: number): Chunk;
}

export interface Footer {
  columns: ColumnSchema[];
  rowGroups: RowGroup[];
  metadata: Map<string, string>;
}

const LZO = 3;

/** parquet-mr before 1.2.9 left the header of the dictionary page out of a chunk's size. */
const UNDERSTATES_CHUNKS = /^parquet-mr(?! version (?!1\.[01]\.|1\.2\.[0-8]\b))/;
const DICTIONARY_HEADER_BYTES = 100;

function chunkOf(chunk: ThriftStruct | undefined, dataEnd: number, slack: number): Chunk {
  if (chunk?.[CHUNK.crypto]) throw encrypted();
  if (chunk && textAt(chunk, CHUNK.path)) {
    throw new Fault("is the index of a Parquet data set, and holds no rows. Open one of its parts.");
  }
  const metadata = chunk && structAt(chunk, CHUNK.metadata);
  if (!metadata) throw new Error("a row group lacks a column");
  const codec = countAt(metadata, CHUNK_METADATA.codec);
  if (codec === LZO) {
    throw new Fault("is compressed with LZO, which Bowshot cannot read. Export it with Snappy or zstd.");
  }
  // Writers put 0 for a page that does not exist.
  const offsets = [CHUNK_METADATA.dictionaryOffset, CHUNK_METADATA.dataOffset].map((id) => countAt(metadata, id, 0));
  const start = Math.min(...offsets.filter(Boolean));
  const end = start + countAt(metadata, CHUNK_METADATA.bytes);
  if (end > dataEnd) throw new Error("a column lies beyond the end of the file");
  const indexStart = countAt(chunk, CHUNK.indexOffset, 0);
  const index = { start: indexStart, end: indexStart + countAt(chunk, CHUNK.indexBytes, 0) };
  const hasIndex = index.start > 0 && index.end > index.start && index.end <= dataEnd;
  const values = countAt(metadata, CHUNK_METADATA.values);
  return { start, end: Math.min(end + slack, dataEnd), codec, values, index: hasIndex ? index : undefined };
}

function parseFooter(bytes: Uint8Array, dataEnd: number): Footer {
  const file = readStruct(bytes);
  const slack = UNDERSTATES_CHUNKS.test(textAt(file, FILE.createdBy)) ? DICTIONARY_HEADER_BYTES : 0;
  // The file's own row count is ignored: some writers leave it at 0 over row groups that hold rows.
  const rowGroups = structsAt(file, FILE.rowGroups).map((group): RowGroup => {
    const chunks = structsAt(group, ROW_GROUP.chunks);
    return {
      rows: countAt(group, ROW_GROUP.rows),
      chunk: (leaf) => orDamaged("its footer", () => chunkOf(chunks[leaf], dataEnd, slack)),
    };
  });
  const columns = splitSchema(bytes, structsAt(file, FILE.schema));
  return {
    columns,
    rowGroups: rowGroups.filter((group) => group.rows > 0 && columns.length > 0),
    metadata: new Map(structsAt(file, FILE.metadata).map((entry) => [textAt(entry, 1), textAt(entry, 2)])),
  };
}

export async function readFooter(file: RandomAccess, reading: Reading): Promise<Footer> {
  const tail = await reading.wait(file.read(Math.max(0, file.size - 8), file.size));
  const magic = String.fromCharCode(...tail.subarray(4));
  if (magic === "PARE") throw encrypted();
  if (magic !== "PAR1" || file.size < 12) {
    throw cutShort("it begins as Parquet, and the footer that ends such a file is missing");
  }
  const length = new DataView(tail.buffer, tail.byteOffset).getUint32(0, true);
  const start = file.size - 8 - length;
  if (start < 4) {
    throw damaged(`it declares a footer of ${length} bytes, and has only ${file.size} in all`);
  }
  if (length > MAX_FOOTER_BYTES) {
    throw overLimit(MAX_FOOTER_BYTES, "bytes in a Parquet footer", "Export it in larger row groups.");
  }
  const bytes = await reading.wait(file.read(start, file.size - 8));
  return orDamaged("its footer", () => parseFooter(bytes, start));
}
