import { Data, DataType, Vector } from "apache-arrow";
import { overLimit } from "../fault.ts";
import { MAX_DICTIONARY_CHUNKS, MAX_MESSAGE_BYTES } from "../limits.ts";
import { offsetsOf } from "../values/fill.ts";

/** Up to here deltas stay apart, so that a writer can pass them on as deltas. */
const KEPT_CHUNKS = 32;

/**
 * A dictionary with a delta added. Each batch keeps its own list of chunks, so a delta in every batch would take
 * quadratic time and memory. Joining chunks of like size, as a binary counter carries, keeps the list short.
 */
export function withDelta(dictionary: Vector, delta: Data): Vector {
  if (!delta.length) return dictionary;
  const chunks = [...dictionary.data];
  let last = delta;
  while (chunks.length > KEPT_CHUNKS) {
    const previous = chunks.at(-1) as Data;
    const both = previous.length <= 2 * last.length && joined(previous, last);
    if (!both) break;
    chunks.pop();
    last = both;
  }
  if (chunks.length >= MAX_DICTIONARY_CHUNKS) {
    throw overLimit(MAX_DICTIONARY_CHUNKS, "deltas to a dictionary of nested values, views or nulls", "Send it whole.");
  }
  return new Vector([...chunks, last]);
}

/** Gives nothing for the kinds of value that are too rare in deltas to be worth the code. */
function joined(first: Data, second: Data): Data | undefined {
  const { type } = first;
  const isRare = type.children || DataType.isBool(type) || DataType.isUtf8View(type) || DataType.isBinaryView(type);
  if (isRare || !first.values || first.nullCount || second.nullCount) return undefined;
  if (first.byteLength + second.byteLength > MAX_MESSAGE_BYTES) return undefined;
  const length = first.length + second.length;
  const [head, tail] = [usedValues(first), usedValues(second)];
  const values = new (head.constructor as Uint8ArrayConstructor)(head.length + tail.length);
  values.set(head);
  values.set(tail, head.length);
  if (!first.valueOffsets) return new Data(type, 0, length, 0, [undefined, values]);

  const offsets = new Int32Array(length + 1);
  offsets.set(rebased(first, 0));
  offsets.set(rebased(second, head.length), first.length);
  const wide = first.valueOffsets instanceof BigInt64Array && BigInt64Array.from(offsets, BigInt);
  return new Data(type, 0, length, 0, [(wide || offsets) as Int32Array, values]);
}

function usedValues({ values, valueOffsets, length }: Data): Uint8Array {
  return valueOffsets ? values.subarray(Number(valueOffsets[0]), Number(valueOffsets[length])) : values;
}

function rebased(data: Data, start: number): Int32Array {
  const offsets = offsetsOf(data, 0, data.length);
  return offsets.map((offset) => offset - (offsets[0] as number) + start);
}
