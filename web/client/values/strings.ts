import type { Data } from "apache-arrow";
import { Fault } from "../fault.ts";
import { viewOf } from "../ipc/flatbuffer.ts";
import { type Packed, packed } from "./bytes.ts";
import { bitAt, type Decoder, validityOf, withNulls } from "./fill.ts";
import { createLabels, type Labels, numberLabels } from "./labels.ts";

/** With fewer rows, finding out that a column is varied costs more than its repeats could save. */
const MIN_ROWS_FOR_LABELS = 1000;
const TOP_BITS = 0x8080_8080 | 0;

// Without `ignoreBOM`, a value that begins with U+FEFF would lose it.
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** A call of TextDecoder costs as much as decoding hundreds of bytes, so a range is decoded at once and then cut. */
export function strings(name: string): Decoder {
  let labels: Labels | undefined;
  let varied = false;
  return {
    fill: withNulls((data, from, to, out, at) => {
      const values = packed(data, from, to);
      if (!varied && to - from >= MIN_ROWS_FOR_LABELS) {
        labels ??= createLabels();
        if (shareLabels(labels, values, out, at)) return;
        varied = true;
      }
      if (!cutText(values, out, at)) decodeEach(values, data, from, out, at, name);
    }),
  };
}

/** False if the values are too varied, or not all valid text. */
function shareLabels(labels: Labels, values: Packed, out: unknown[], at: number): boolean {
  const { bytes, offsets, texts, count } = labels;
  const numbers = numberLabels(labels, values);
  if (!numbers || !cutText({ bytes, offsets: offsets.subarray(count, labels.count + 1) }, texts, count)) return false;
  for (let row = 0; row < numbers.length; row++) out[at + row] = texts[numbers[row] as number];
  return true;
}

/** False if the range is not one valid text, or is too long for one string. */
function cutText({ bytes, offsets }: Packed, out: unknown[], at: number): boolean {
  const count = offsets.length - 1;
  const base = offsets[0] as number;
  const end = offsets[count] as number;
  let text: string;
  try {
    text = utf8.decode(bytes.subarray(base, end));
  } catch {
    return false;
  }
  let start = 0;
  if (text.length === end - base) {
    for (let row = 0; row < count; row++) {
      const stop = (offsets[row + 1] as number) - base;
      out[at + row] = text.substring(start, stop);
      start = stop;
    }
    return true;
  }
  // Offsets count bytes, and `substring` counts UTF-16 units.
  const view = viewOf(bytes);
  for (let row = 0, position = base; row < count; row++) {
    const next = offsets[row + 1] as number;
    if (position < next && (bytes[position] as number) >> 6 === 2) return false;
    let stop = start + next - position;
    for (; position + 4 <= next; position += 4) {
      const word = view.getInt32(position, true);
      if (word & TOP_BITS) stop -= surplus(word);
    }
    for (; position < next; position++)
      if ((bytes[position] as number) > 127) stop -= surplus(bytes[position] as number);
    out[at + row] = text.substring(start, stop);
    start = stop;
  }
  return start === text.length;
}

/** Bytes less UTF-16 units in four bytes: a continuation (10xxxxxx) adds no unit, a four-byte lead (1111xxxx) two. */
function surplus(word: number): number {
  const continuations = (word & ~(word << 1) & TOP_BITS) >>> 7;
  const longLeads = (word & (word << 1) & (word << 2) & (word << 3) & TOP_BITS) >>> 7;
  // The multiplication sums a word's bytes into its top one.
  return (Math.imul(continuations, 0x0101_0101) >> 24) - (Math.imul(longLeads, 0x0101_0101) >> 24);
}

/** The bytes in a null's place may be anything, so here they are passed over. */
function decodeEach(
  { bytes, offsets }: Packed,
  data: Data,
  from: number,
  out: unknown[],
  at: number,
  name: string,
): void {
  const validity = validityOf(data);
  for (let row = 0; row < offsets.length - 1; row++) {
    if (validity && !bitAt(validity, data.offset + from + row)) continue;
    try {
      out[at + row] = utf8.decode(bytes.subarray(offsets[row], offsets[row + 1]));
    } catch (cause) {
      throw new Fault(`has text in ${JSON.stringify(name)} that is not valid UTF-8. Export that column as binary.`, {
        cause,
      });
    }
  }
}
