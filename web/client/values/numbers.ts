import { type Data, type Float, type Int, Precision } from "apache-arrow";
import type { TypedColumn } from "../types.ts";
import { bitAt, type Decoder, type Numbers, typed, withNulls, wordsOf } from "./fill.ts";

export function stored(data: Data, from: number, to: number): TypedColumn {
  return data.values.subarray(from, to);
}

export const booleans: Decoder = {
  fill: withNulls(({ values, offset }, from, to, out, at) => {
    for (let row = from; row < to; row++) out[at++] = bitAt(values, offset + row);
  }),
};

export function integers(type: Int): Decoder {
  return typed(type.ArrayType as Numbers["ArrayType"], stored);
}

/** Integers as the nearest doubles, without a bigint in between. */
export function doubles(data: Data, from: number, to: number): Float64Array {
  const values = stored(data, from, to);
  if (values.BYTES_PER_ELEMENT < 8) return new Float64Array(values as Int32Array);
  const unsigned = values instanceof BigUint64Array;
  const words = wordsOf(values);
  const out = new Float64Array(to - from);
  for (let row = 0; row < out.length; row++) {
    const high = words[2 * row + 1] as number;
    out[row] = (unsigned ? high >>> 0 : high) * 2 ** 32 + ((words[2 * row] as number) >>> 0);
  }
  return out;
}

export function floats(type: Float): Decoder {
  if (type.precision !== Precision.HALF) return typed(type.ArrayType as Numbers["ArrayType"], stored);
  return typed(Float32Array, (data, from, to) => Float32Array.from(stored(data, from, to) as Uint16Array, widenHalf));
}

/** A half is 1 bit of sign, 5 of exponent and 10 of fraction. */
function widenHalf(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = bits & 0x3ff;
  if (exponent === 0x1f) return fraction ? Number.NaN : sign * Infinity;
  return exponent ? sign * (1024 + fraction) * 2 ** (exponent - 25) : sign * fraction * 2 ** -24;
}
