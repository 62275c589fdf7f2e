import { Binary, Bool, type Data, type DataType, Float64, makeData, Utf8 } from "apache-arrow";

// Arrow arrays from JavaScript values. apache-arrow's builders encode strings one by one, which would slow JSON.

export type Values = ArrayLike<unknown>;

export interface Validity {
  length: number;
  nullCount: number;
  nullBitmap: Uint8Array;
}

export function validityOf(values: Values): Validity {
  const { length } = values;
  const nullBitmap = new Uint8Array((length + 7) >> 3).fill(255);
  let nullCount = 0;
  for (let row = 0; row < length; row++) {
    if (values[row] != null) continue;
    (nullBitmap[row >> 3] as number) &= ~(1 << (row & 7));
    nullCount++;
  }
  return { length, nullCount, nullBitmap };
}

export function offsetsOf(parts: ArrayLike<{ length: number }>): Int32Array {
  const offsets = new Int32Array(parts.length + 1);
  for (let row = 0, end = 0; row < parts.length; row++) {
    end += (parts[row] as { length: number }).length;
    offsets[row + 1] = end;
  }
  return offsets;
}

/** Converts each value that is not null. */
export function mapValues<T>(values: Values, convert: (value: unknown) => T): (T | null)[] {
  const converted = new Array<T | null>(values.length);
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    converted[row] = value == null ? null : convert(value);
  }
  return converted;
}

export function everyValue(values: Values, test: (value: unknown) => boolean): boolean {
  for (let row = 0; row < values.length; row++) {
    if (values[row] != null && !test(values[row])) return false;
  }
  return true;
}

export function boolArray(values: Values): Data {
  const data = new Uint8Array((values.length + 7) >> 3);
  for (let row = 0; row < values.length; row++) {
    if (values[row]) (data[row >> 3] as number) |= 1 << (row & 7);
  }
  return makeData({ type: new Bool(), ...validityOf(values), data });
}

/** Gives nothing unless every value is a number, and none is as far from zero as `bound`. */
export function doubleArray(values: Values, bound = Number.NaN): Data | undefined {
  const { length } = values;
  const data = new Float64Array(length);
  let hasNulls = false;
  for (let row = 0; row < length; row++) {
    const value = values[row];
    if (typeof value === "number") {
      if (Math.abs(value) >= bound) return undefined;
      data[row] = value;
    } else if (value == null) hasNulls = true;
    else return undefined;
  }
  return makeData({ type: new Float64(), length, nullCount: 0, ...(hasNulls && validityOf(values)), data });
}

/** For any type that is 64 bits of integer. */
export function bigIntArray(type: DataType, values: Values): Data {
  const data = new BigInt64Array(values.length);
  for (let row = 0; row < values.length; row++) data[row] = (values[row] as bigint | null) ?? 0n;
  return makeData({ type, ...validityOf(values), data } as never);
}

export function binaryArray(values: (Uint8Array | null)[]): Data {
  const valueOffsets = offsetsOf(values.map((value) => value ?? ""));
  const data = new Uint8Array(valueOffsets[values.length] as number);
  for (const [row, value] of values.entries()) if (value) data.set(value, valueOffsets[row]);
  return makeData({ type: new Binary(), ...validityOf(values), valueOffsets, data });
}

const encoder = new TextEncoder();

/** Encodes all the text in one call. What is not a string becomes its JSON. */
export function textArray(values: Values): Data {
  const texts = new Array<string>(values.length);
  for (let row = 0; row < values.length; row++) {
    const value = values[row] ?? "";
    // Lone surrogates at the ends of two neighbours must not pair up.
    texts[row] = typeof value === "string" ? value.toWellFormed() : jsonText(value);
  }
  const valueOffsets = offsetsOf(texts);
  const data = encoder.encode(texts.join(""));
  if (data.length !== valueOffsets[texts.length]) toByteOffsets(valueOffsets, data);
  return makeData({ type: new Utf8(), ...validityOf(values), valueOffsets, data });
}

function jsonText(value: unknown): string {
  if (typeof value !== "object") return Object.is(value, -0) ? "-0" : String(value);
  return JSON.stringify(value, (_, inner) => (typeof inner === "bigint" ? String(inner) : inner));
}

/** Turns UTF-16 offsets into offsets in the text's UTF-8. */
function toByteOffsets(offsets: Int32Array, utf8: Uint8Array): void {
  for (let row = 1, unit = 0, byte = 0; row < offsets.length; row++) {
    for (const end = offsets[row] as number; unit < end; ) {
      const lead = utf8[byte] as number;
      byte += lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
      unit += lead < 0xf0 ? 1 : 2;
    }
    offsets[row] = byte;
  }
}
