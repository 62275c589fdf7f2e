import { text } from "node:stream/consumers";
import { Float64, Int64, Utf8, vectorFromArray } from "apache-arrow";
import { expect, test } from "vitest";
import { csvChunks } from "./csv.ts";
import { batchFrom } from "./testing/tables.ts";

const csvOf = (...columns) => text(csvChunks([batchFrom(columns)]));

test.each([
  ["=1+1", "'=1+1"],
  ["+1", "'+1"],
  ["-1+1", "'-1+1"],
  ["@SUM(A1)", "'@SUM(A1)"],
  ["  =1", "'  =1"],
  ["\tx", '"\'\tx"'],
  ["＝1", "'＝1"],
  ["'=1", "''=1"],
  ['=HYPERLINK("a","b")', '"\'=HYPERLINK(""a"",""b"")"'],
  ["-Infinity", "'-Infinity"],
  ["-12.50", "-12.50"],
  ["'quoted'", "'quoted'"],
  ["a;=1", '"a;=1"'],
  ["two\nlines", '"two\nlines"'],
  ["<b>é</b>", "<b>é</b>"],
  ["", '""'],
])("the text %j is written as %j, as a value and as a name", async (value, field) => {
  expect(await csvOf([value, vectorFromArray([value], new Utf8())])).toBe(`\uFEFF${field}\r\n${field}\r\n`);
});

test("numbers keep every digit and their sign, and null is an empty field", async () => {
  const csv = await csvOf(
    ["n", vectorFromArray([-(2n ** 63n), null, 1n], new Int64())],
    ["n", vectorFromArray([0.1 + 0.2, Number.NEGATIVE_INFINITY, -0], new Float64())],
  );
  expect(csv).toBe("\uFEFFn,n_1\r\n-9223372036854775808,0.30000000000000004\r\n,-Infinity\r\n1,-0\r\n");
});
