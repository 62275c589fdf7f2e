import type { Data } from "apache-arrow";
import { Fault } from "../fault.ts";
import { type Packed, packed } from "./bytes.ts";
import { bitAt, type Decoder, validityOf, withNulls } from "./fill.ts";

// Without `ignoreBOM`, a value that begins with U+FEFF would lose it.
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** A call of TextDecoder costs as much as decoding hundreds of bytes, so a range is decoded at once and then cut. */
export function strings(name: string): Decoder {
  return {
    fill: withNulls((data, from, to, out, at) => {
      const values = packed(data, from, to);
      if (!cutText(values, out, at)) decodeEach(values, data, from, out, at, name);
    }),
  };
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
  // Offsets count bytes and `substring` counts UTF-16 units: none for a continuation byte, two for a four-byte lead.
  for (let row = 0, position = base; row < count; row++) {
    const next = offsets[row + 1] as number;
    if (position < next && (bytes[position] as number) >> 6 === 2) return false;
    let stop = start;
    for (; position < next; position++) stop += (0x9500_5555 >>> (((bytes[position] as number) >> 4) << 1)) & 3;
    out[at + row] = text.substring(start, stop);
    start = stop;
  }
  return start === text.length;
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
