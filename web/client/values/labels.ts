import { viewOf } from "../ipc/flatbuffer.ts";
import type { Packed } from "./bytes.ts";

const MAX_DISTINCT = 4096;
const MAX_VALUE_BYTES = 32;
const SLOT_BITS = 14;
const MAX_PROBES = 16;

/**
 * The distinct values of a column of short labels, such as statuses or cities. Rows then share one string a
 * label: making a string a row, and collecting garbage around it, costs several times more.
 */
export interface Labels extends Packed {
  count: number;
  /** An open hash table of one more than each label's number. */
  slots: Uint16Array;
  /** Each label's first and last four bytes, which tell most labels apart. */
  ends: Int32Array;
  texts: unknown[];
}

export function createLabels(): Labels {
  return {
    bytes: new Uint8Array(MAX_DISTINCT * MAX_VALUE_BYTES),
    offsets: new Int32Array(MAX_DISTINCT + 1),
    count: 0,
    slots: new Uint16Array(1 << SLOT_BITS),
    ends: new Int32Array(2 * MAX_DISTINCT),
    texts: [],
  };
}

/** The number of each value's label, adding those that are new. Gives nothing once the column proves varied. */
export function numberLabels(labels: Labels, { bytes, offsets }: Packed): Uint16Array | undefined {
  const { slots, ends, offsets: starts, bytes: pool } = labels;
  const [view, poolView] = [viewOf(bytes), viewOf(pool)];
  const numbers = new Uint16Array(offsets.length - 1);
  for (let row = 0; row < numbers.length; row++) {
    const start = offsets[row] as number;
    const length = (offsets[row + 1] as number) - start;
    if (length > MAX_VALUE_BYTES) return undefined;
    const first = length < 4 ? shortWord(bytes, start, length) : view.getInt32(start, true);
    const last = length < 4 ? 0 : view.getInt32(start + length - 4, true);
    const home = Math.imul(Math.imul(first, 0x2c1b3c6d) ^ (last + length), 0x297a2d39) >>> (32 - SLOT_BITS);
    for (let probe = 0; ; probe++) {
      const slot = (home + probe) & (slots.length - 1);
      let label = (slots[slot] as number) - 1;
      if (probe === MAX_PROBES || (label < 0 && labels.count === MAX_DISTINCT)) return undefined;
      if (label < 0) {
        label = labels.count++;
        slots[slot] = labels.count;
        ends[2 * label] = first;
        ends[2 * label + 1] = last;
        let end = starts[label] as number;
        for (let at = start; at < start + length; at++) pool[end++] = bytes[at] as number;
        starts[label + 1] = end;
      }
      const known = starts[label] as number;
      if (ends[2 * label] !== first || ends[2 * label + 1] !== last || starts[label + 1] !== known + length) continue;
      let same = 4;
      while (same < length - 4 && view.getInt32(start + same, true) === poolView.getInt32(known + same, true))
        same += 4;
      if (same < length - 4) continue;
      numbers[row] = label;
      break;
    }
  }
  return numbers;
}

/** The first, middle and last of up to three bytes, which is all of them. */
function shortWord(bytes: Uint8Array, start: number, length: number): number {
  if (!length) return 0;
  return (
    (bytes[start] as number) |
    ((bytes[start + (length >> 1)] as number) << 8) |
    ((bytes[start + length - 1] as number) << 16)
  );
}
