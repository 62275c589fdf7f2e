import { orDamaged } from "./errors.ts";
import type { Chunk } from "./footer.ts";
import { type RandomAccess, readRanges } from "./random-access.ts";
import { countAt, readStruct, structsAt } from "./thrift.ts";

// Field ids of OffsetIndex and PageLocation in parquet.thrift.
const INDEX = { pages: 1 };
const LOCATION = { offset: 1, firstRow: 3 };

/** Cutting a chunk costs the next one a request of its own, which is not worth less than this. */
const WORTH_SAVING_BYTES = 32_768;

function cutAfter(chunk: Chunk, index: Uint8Array, rows: number): Chunk {
  const unwanted = structsAt(readStruct(index), INDEX.pages).find((page) => countAt(page, LOCATION.firstRow) >= rows);
  const end = unwanted ? countAt(unwanted, LOCATION.offset) : chunk.end;
  return end > chunk.start && chunk.end - end > WORTH_SAVING_BYTES ? { ...chunk, end, isCut: true } : chunk;
}

/** The chunks of one row group, cut to the pages that hold its first rows, where the file has a page index. */
export async function firstPages(file: RandomAccess, chunks: Chunk[], rows: number): Promise<Chunk[]> {
  const large = chunks.filter((chunk) => chunk.end - chunk.start > WORTH_SAVING_BYTES);
  const indexes = await readRanges(
    file,
    large.flatMap((chunk) => chunk.index ?? []),
  );
  return chunks.map((chunk) => {
    const index = chunk.index && indexes.get(chunk.index);
    return index ? orDamaged("its page index", () => cutAfter(chunk, index, rows)) : chunk;
  });
}
