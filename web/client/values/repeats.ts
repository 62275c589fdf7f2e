import { viewOf } from "../ipc/flatbuffer.ts";
import type { Packed } from "./bytes.ts";

const MAX_DISTINCT = 255;
const MAX_VALUE_BYTES = 32;
const SLOT_BITS = 10;
/** A value's length, then its bytes. */
const KEY_WORDS = 1 + MAX_VALUE_BYTES / 4;

/**
 * Decodes a column of a few short labels, such as statuses or countries, to one string a label. Making a string
 * a row, and then collecting around it, costs several times more. Gives false once the column proves varied.
 */
export function repeatedStrings(
  decode: (bytes: Uint8Array) => string,
): (values: Packed, out: unknown[], at: number) => boolean {
  // An open hash table of positions in `keys` and `texts`, where 0 means free.
  const slots = new Uint8Array(1 << SLOT_BITS);
  const keys = new Int32Array((MAX_DISTINCT + 1) * KEY_WORDS);
  const texts = [""];
  return ({ bytes, offsets }, out, at) => {
    const view = viewOf(bytes);
    for (let row = 0; row < offsets.length - 1; row++) {
      const start = offsets[row] as number;
      const length = (offsets[row + 1] as number) - start;
      if (length > MAX_VALUE_BYTES) return false;
      // The key to look for is built at position 0.
      keys[0] = length;
      let hash = length;
      let words = 1;
      for (let done = 0; done < length; done += 4) {
        const word =
          length < 4 ? shortWord(bytes, start, length) : view.getInt32(start + Math.min(done, length - 4), true);
        keys[words++] = word;
        hash = Math.imul(hash ^ word, 0x2c1b3c6d);
      }
      let slot = hash >>> (32 - SLOT_BITS);
      let entry = slots[slot] as number;
      while (entry && !isKey(keys, entry * KEY_WORDS, words)) {
        slot = (slot + 1) & (slots.length - 1);
        entry = slots[slot] as number;
      }
      if (!entry) {
        if (texts.length > MAX_DISTINCT) return false;
        entry = texts.push(decode(bytes.subarray(start, start + length))) - 1;
        slots[slot] = entry;
        keys.copyWithin(entry * KEY_WORDS, 0, words);
      }
      out[at + row] = texts[entry];
    }
    return true;
  };
}

/** The first, middle and last of up to three bytes, which is all of them. */
function shortWord(bytes: Uint8Array, start: number, length: number): number {
  return (
    (bytes[start] as number) |
    ((bytes[start + (length >> 1)] as number) << 8) |
    ((bytes[start + length - 1] as number) << 16)
  );
}

function isKey(keys: Int32Array, at: number, words: number): boolean {
  for (let word = 0; word < words; word++) if (keys[word] !== keys[at + word]) return false;
  return true;
}
