import {
  Binary,
  Bool,
  type Data,
  DataType,
  Field,
  Float64,
  type Int,
  Int64,
  isArrowRecordBatch,
  isArrowTable,
  makeData,
  Null,
  RecordBatch,
  Schema,
  Struct,
  Table,
  TimestampMillisecond,
  Uint64,
  Utf8,
} from "apache-arrow";
import { toBytes } from "./messages.ts";
import type { Parameter, SqlParameters } from "./types.ts";

/** Parameters as the one row that Flight SQL binds. `declared` is what the server said that it expects. */
export function parameterTable(params: SqlParameters, declared: Schema | undefined): Table {
  if (isArrowTable(params)) return params;
  if (isArrowRecordBatch(params)) return new Table(params);
  const expected = declared?.fields ?? [];
  const named = Array.isArray(params) ? byPosition(params, expected) : byName(Object.entries(params), expected);
  const children = named.map(([name, value], index) => {
    const type = expected.length === named.length ? expected[index]?.type : undefined;
    return toData(value, type, name);
  });
  const fields = named.map(([name], index) => new Field(name, (children[index] as Data).type, true));
  return new Table(new RecordBatch(new Schema(fields), makeData({ type: new Struct(fields), length: 1, children })));
}

function byPosition(values: readonly Parameter[], expected: Field[]): [string, Parameter][] {
  const names = expected.map(({ name }) => name);
  const areUsable = names.length === values.length && new Set(names).size === names.length && !names.includes("");
  // A server may list $10 before $2, so numbered names go by their number.
  if (areUsable && names.every((name) => /^\$[1-9]\d*$/.test(name) && Number(name.slice(1)) <= values.length)) {
    return names.map((name) => [name, values[Number(name.slice(1)) - 1] as Parameter]);
  }
  return Array.from(values, (value, index) => [areUsable ? (names[index] as string) : `$${index + 1}`, value]);
}

/** Many servers bind by position whatever the names are, so names are put in the order that the server gave. */
function byName(given: [string, Parameter][], expected: Field[]): [string, Parameter][] {
  const bare = (name: string): string => name.replace(/^[$:@]/, "");
  const values = new Map(given.map(([name, value]) => [bare(name), value]));
  if (given.length === 0) return [];
  if (expected.length === values.size && expected.every(({ name }) => values.has(bare(name)))) {
    return expected.map(({ name }) => [name, values.get(bare(name)) as Parameter]);
  }
  const known = expected.length > 0 ? `calls them ${expected.map(({ name }) => `"${name}"`).join(", ")}` : "names none";
  throw new TypeError(
    `The parameters are named ${given.map(([name]) => `"${name}"`).join(", ")}, but the server ${known}. Give an array.`,
  );
}

/** apache-arrow's builders would do this with `new Function`, which a page's policy may forbid. */
function toData(value: Parameter, declared: DataType | undefined, name: string): Data {
  const one = { length: 1, nullCount: 0 };
  if (value === null) return makeData({ type: new Null(), length: 1 });
  if (typeof value === "boolean") return makeData({ type: new Bool(), ...one, data: Uint8Array.of(Number(value)) });
  if (typeof value === "string" || value instanceof Uint8Array) {
    const data = toBytes(value);
    const buffers = { ...one, data, valueOffsets: Int32Array.of(0, data.length) };
    return value === data ? makeData({ type: new Binary(), ...buffers }) : makeData({ type: new Utf8(), ...buffers });
  }
  if (value instanceof Date && !Number.isNaN(value.getTime())) {
    return makeData({ type: new TimestampMillisecond("UTC"), ...one, data: BigInt64Array.of(BigInt(value.getTime())) });
  }
  if (typeof value === "number" && (!Number.isSafeInteger(value) || DataType.isFloat(declared))) {
    return makeData({ type: new Float64(), ...one, data: Float64Array.of(value) });
  }
  if (typeof value === "number" || typeof value === "bigint") return integerData(BigInt(value), declared, name);
  throw new TypeError(
    `The parameter ${name} is ${String(value)}. Give a string, number, bigint, boolean, Date, Uint8Array or null.`,
  );
}

function integerData(value: bigint, declared: DataType | undefined, name: string): Data {
  const candidates: Int[] = [...(DataType.isInt(declared) ? [declared] : []), new Int64(), new Uint64()];
  const type = candidates.find(
    ({ isSigned, bitWidth }) => (isSigned ? BigInt.asIntN : BigInt.asUintN)(bitWidth, value) === value,
  );
  if (!type) throw new RangeError(`The parameter ${name}, ${value}, does not fit in 64 bits. Give it as a string.`);
  // Little-endian, so a narrower integer is the first bytes of a wider one.
  return makeData({ type, length: 1, nullCount: 0, data: new type.ArrayType(BigInt64Array.of(value).buffer) });
}
