import { isUtf8 } from "node:buffer";
import {
  Binary,
  Decimal,
  Field,
  makeData,
  RecordBatch,
  Schema,
  Struct,
  Table,
  TimestampSecond,
  Utf8,
  Vector,
  vectorFromArray,
} from "apache-arrow";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { propertySettings } from "../../../scripts/testing/property.ts";
import { exactJsonLines, exactJsonRows } from "../exact-json.ts";
import { readColumns, readRows, readTable, toColumns, toRows } from "../index.ts";
import { EVERY_TYPE, expectedColumns, expectedRows } from "../testing/every-type.ts";
import { sample } from "../testing/streams.ts";

const tableOf = (data) => new Table({ value: new Vector([data]) });

describe.each(["every-type.arrows", "every-type-legacy.arrows", "every-type-lz4.arrow", "every-type-zstd.arrows"])(
  "%s",
  (name) => {
    test.each(["exact", "plain"])("gives %s rows and columns", async (values) => {
      expect(await readRows(sample(name), { values })).toStrictEqual(expectedRows(values));
      expect(await readColumns(sample(name), { values })).toStrictEqual(expectedColumns(values));
    });

    test("gives exact JSON", async () => {
      const table = await readTable(sample(name));
      expect(exactJsonRows(table)).toStrictEqual(expectedRows("json"));
      const lines = expectedRows("json").map((row) => `${JSON.stringify(row)}\n`);
      expect(table.batches.map(exactJsonLines).join("")).toBe(lines.join(""));
    });

    test("gives each column by itself", async () => {
      for (const column of Object.keys(EVERY_TYPE)) {
        expect(await readColumns(sample(name), { columns: [column] })).toStrictEqual(
          expectedColumns("exact", [column]),
        );
      }
    });
  },
);

test("any slice of a table has the rows of that range", async () => {
  const table = await readTable(sample("every-type.arrows"));
  for (const [from, to] of [
    [0, 1],
    [1, 2],
    [1, 3],
    [2, 3],
    [1, 1],
  ]) {
    expect(toRows(table.slice(from, to))).toStrictEqual(expectedRows().slice(from, to));
  }
});

test("a column without nulls is typed where its type allows", async () => {
  const columns = toColumns((await readTable(sample("every-type.arrows"))).slice(2, 3));
  for (const [name, { exact, typed = Array }] of Object.entries(EVERY_TYPE)) {
    expect(columns[name], name).toStrictEqual(typed.of(exact[1]));
  }
});

test("a null in a later batch turns a typed column into a plain one", async () => {
  const [batch] = (await readTable(sample("every-type.arrows"), { columns: ["int8", "uint64"] })).batches;
  expect(toColumns(new Table([batch.slice(2, 3), batch]))).toStrictEqual({
    int8: [127, -128, null, 127],
    uint64: [2n ** 64n - 1n, 0n, null, 2n ** 64n - 1n],
  });
});

test("any text comes back, whether its values are varied or repeat", () => {
  const text = fc.oneof(fc.string({ unit: "binary", maxLength: 12 }), fc.string({ maxLength: 40 }), fc.constant(null));
  fc.assert(
    fc.property(
      fc.array(text, { minLength: 1, maxLength: 400, size: "max" }),
      fc.constantFrom(0, 1500),
      fc.nat(9),
      (texts, padding, skip) => {
        const values = Array.from({ length: texts.length + padding }, (_, row) => texts[row % texts.length]);
        const table = new Table({ value: vectorFromArray(values, new Utf8()) });
        expect(toColumns(table.slice(skip)).value).toEqual(values.slice(skip));
      },
    ),
    propertySettings(100),
  );
});

test("labels that differ in one byte, or only in length, stay apart", () => {
  const labels = Array.from({ length: 18 }, (_, length) => "a".repeat(length)).flatMap((label) => [
    label,
    ...Array.from(label, (_, at) => `${label.slice(0, at)}b${label.slice(at + 1)}`),
  ]);
  const values = Array.from({ length: 2000 }, (_, row) => labels[row % labels.length]);
  expect(toColumns(new Table({ value: vectorFromArray(values, new Utf8()) })).value).toEqual(values);
});

test("a column that turns varied after many rows of labels keeps every value", () => {
  const values = Array.from({ length: 80_000 }, (_, row) => `ü${row < 70_000 ? row % 3000 : row}`);
  expect(toColumns(new Table({ value: vectorFromArray(values, new Utf8()) })).value.join()).toBe(values.join());
});

test("bytes that are not UTF-8 are refused, unless they lie under a null", () => {
  const texts = (data, valueOffsets, nullBitmap) =>
    tableOf(makeData({ type: new Utf8(), data, valueOffsets, nullBitmap }));
  expect(toColumns(texts([97, 0xff, 98], [0, 1, 2, 3], [0b101])).value).toEqual(["a", null, "b"]);
  expect(() => toColumns(texts([97, 0xff, 98], [0, 1, 2, 3]))).toThrow('text in "value" that is not valid UTF-8');
  // Valid as a whole, but cut in the middle of "é".
  expect(() => toColumns(texts([0xc3, 0xa9], [0, 1, 2]))).toThrow("not valid UTF-8");
});

test("any cuts through a text give its pieces, or an error if one falls inside a character", () => {
  const word = fc.oneof(fc.string({ unit: "binary", maxLength: 3 }), fc.string({ maxLength: 20 }));
  fc.assert(
    fc.property(fc.array(word), fc.array(fc.nat(), { maxLength: 4 }), (words, places) => {
      const data = Buffer.from(words.join(""));
      const cuts = places.map((place) => place % (data.length + 1)).sort((a, b) => a - b);
      const valueOffsets = [0, ...cuts, data.length];
      const pieces = valueOffsets.slice(1).map((end, row) => data.subarray(valueOffsets[row], end));
      const read = () => toColumns(tableOf(makeData({ type: new Utf8(), data, valueOffsets }))).value;
      if (pieces.every((piece) => isUtf8(piece))) expect(read()).toEqual(pieces.map(String));
      else expect(read).toThrow("not valid UTF-8");
    }),
    propertySettings(500),
  );
});

test("a megabyte of text in one batch keeps every value, around a null that holds bad bytes", () => {
  const values = Array.from({ length: 5003 }, (_, row) => `${"x".repeat(row % 400)}${row % 7 ? "" : "é👍"}${row}`);
  const [data] = vectorFromArray(values.with(4000, null).with(4001, "?"), new Utf8()).data;
  data.setValid(4001, false);
  data.values[data.valueOffsets[4001]] = 0xff;
  expect(toColumns(tableOf(data).slice(3)).value).toEqual(values.with(4000, null).with(4001, null).slice(3));
});

test("any decimal has exactly its digits, and its plain value is the nearest double", () => {
  const integer = fc
    .integer({ min: 1, max: 126 })
    .chain((bits) => fc.bigInt(-(2n ** BigInt(bits)), 2n ** BigInt(bits)));
  fc.assert(
    fc.property(integer, fc.nat(20), (value, scale) => {
      const data = new Uint32Array(BigInt64Array.of(value, value >> 64n).buffer);
      const table = tableOf(makeData({ type: new Decimal(scale, 38, 128), data }));
      const [text] = toColumns(table).value;
      expect(text).toMatch(scale ? new RegExp(`^-?(0|[1-9]\\d*)\\.\\d{${scale}}$`) : /^-?(0|[1-9]\d*)$/);
      expect(BigInt(text.replace(".", ""))).toBe(value);
      expect(toColumns(table, { values: "plain" }).value[0]).toBe(Number(text));
    }),
    propertySettings(2000),
  );
});

test("a timestamp prints as Date prints it, and goes on where Date ends", () => {
  const print = (seconds) =>
    exactJsonRows(tableOf(makeData({ type: new TimestampSecond("UTC"), data: BigInt64Array.of(seconds) })))[0].value;
  fc.assert(
    fc.property(fc.bigInt(-8_640_000_000_000n, 8_640_000_000_000n), (seconds) => {
      expect(print(seconds)).toBe(new Date(Number(seconds) * 1000).toISOString().replace(".000", ""));
    }),
    propertySettings(),
  );
  expect(print(2n ** 63n - 1n)).toBe("+292277026596-12-04T15:30:07Z");
});

test("names stay text, in their order, and none is lost", () => {
  const names = ["b", "2024", "__proto__", '"};throw 1;//', `\u2028\${x}\`\\`, "b", "b_1", "toJSON", ""];
  const unique = names.with(5, "b_2");
  const children = names.map(
    (_, index) =>
      vectorFromArray(index === 5 ? [Uint8Array.of(1)] : [`v${index}`], index === 5 ? new Binary() : new Utf8())
        .data[0],
  );
  const fields = names.map((name, index) => new Field(name, children[index].type));
  // apache-arrow's constructor gives the first "b" the type of the second.
  const batch = new RecordBatch(new Schema(fields), makeData({ type: new Struct(fields), children }));
  const entries = unique.map((name, index) => [name, index === 5 ? Uint8Array.of(1) : `v${index}`]);
  expect(toRows(batch)).toStrictEqual([Object.fromEntries(entries)]);
  expect(Object.keys(toColumns(batch)).sort()).toEqual(unique.toSorted());
  expect(exactJsonLines(batch)).toMatch(/^{"b":"v0","2024":"v1","__proto__":"v2",.*"b_2":"AQ==","b_1":"v6"/s);
});
