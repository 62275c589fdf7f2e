import type { Data } from "apache-arrow";
import { damaged } from "../fault.ts";
import { INLINE_BYTES } from "../values/bytes.ts";
import { asInt32, bitAt, validityOf, wordsOf } from "../values/fill.ts";

// Reading past a typed array's end gives `undefined`, not an error, so every position is checked once, here.

/** Takes the array and not its `Data`: V8 drops a loop's optimised code once no object of a shape that it saw is left. */
export function checkOffsets(offsets: Int32Array, end: number): void {
  let last = 0;
  for (let row = 0; row < offsets.length; row++) {
    const offset = offsets[row] as number;
    if (offset < last) throw damaged("a column's offsets run backwards");
    last = offset;
  }
  if (last > end) throw damaged("a column's offsets point past its values");
}

export function checkIndices(data: Data, entries: number): void {
  const indices = asInt32(data.values);
  const validity = validityOf(data);
  for (let row = 0; row < indices.length; row++) {
    if ((indices[row] as number) >>> 0 >= entries && (!validity || bitAt(validity, row))) {
      throw damaged("a value points outside its dictionary");
    }
  }
}

/** Gives the bytes that the views stand for, which is more than they hold where they overlap. */
export function checkViews(data: Data): number {
  const words = wordsOf(data.values);
  const validity = validityOf(data);
  let total = 0;
  for (let row = 0; row < data.length; row++) {
    if (validity && !bitAt(validity, row)) continue;
    const length = (words[4 * row] as number) >>> 0;
    if (length <= INLINE_BYTES) continue;
    const end = ((words[4 * row + 3] as number) >>> 0) + length;
    if (end > (data.variadicBuffers[words[4 * row + 2] as number]?.length ?? 0))
      throw damaged("a view points outside its buffer");
    total += length;
  }
  return total;
}
