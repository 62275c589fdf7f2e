import { expect, test } from "vitest";
import { readBatches, readColumns, readRows } from "../index.ts";
import { expectedRows } from "../testing/every-type.ts";
import { chunked, counting, messageStarts, sample, withLong } from "../testing/streams.ts";

const SOURCES = [(bytes) => bytes, (bytes) => new Blob([bytes]), (bytes) => chunked(bytes, [13])];

test("a file gives its first batch before its end has come", async () => {
  const whole = sample("labels.arrow");
  async function* stalls() {
    yield whole.subarray(0, 1000);
    await new Promise(() => {});
  }
  expect((await readBatches(stalls()).next()).value.numRows).toBe(2);
});

test("a file from apache-arrow, which leaves out the first schema, is read", async () => {
  expect(await readColumns(counting([2, 1], "file"))).toEqual({ n: Int32Array.of(0, 1, 2) });
});

test("a file that is cut anywhere is an error", async () => {
  const whole = sample("labels.arrow");
  for (let end = 1; end < whole.length; end += end < 700 ? 1 : 7) {
    await expect(readRows(SOURCES[end % 3](whole.subarray(0, end)))).rejects.toThrow("was cut short");
  }
});

test.each(SOURCES)("a file whose first message is not framed is read by its footer (%#)", async (sourceOf) => {
  const bytes = sample("every-type-lz4.arrow");
  bytes.fill(1, 8, 16);
  expect(await readRows(sourceOf(bytes))).toStrictEqual(expectedRows());
});

test.each(SOURCES)("a file may put its dictionary after its batches (%#)", async (sourceOf) => {
  const bytes = sample("labels.arrow");
  const [, dictionary, first, second, end] = messageStarts(bytes, 8);
  let footer = withLong(bytes.subarray(end), dictionary, dictionary + end - first);
  for (const batch of [first, second]) footer = withLong(footer, batch, dictionary + batch - first);
  const parts = [bytes.subarray(0, dictionary), bytes.subarray(first, end), bytes.subarray(dictionary, first), footer];
  expect(await readColumns(sourceOf(Buffer.concat(parts)))).toEqual({
    label: ["b", "a", ...new Array(1000).fill("b")],
  });
});

test("a footer that disagrees with the batches is an error", async () => {
  const bytes = sample("labels.arrow");
  const [, , , second] = messageStarts(bytes, 8);
  await expect(readRows(withLong(bytes, second, second + 8))).rejects.toThrow("its footer and its batches disagree");
});

test("Feather version 1 is read, whole or in part", async () => {
  const bytes = sample("version-1.feather");
  const names = [
    "bool",
    "int8",
    "uint64",
    "float32",
    "date32",
    "time32",
    "nanoseconds",
    "utf8",
    "large_binary",
    "dictionary",
  ];
  expect(await readRows(bytes)).toStrictEqual(expectedRows("exact", names));
  expect(await readRows(bytes, { columns: ["dictionary", "utf8"], limit: 1 })).toEqual([
    { dictionary: "b", utf8: "\ufeffgrößer" },
  ]);
  await expect(readRows(bytes.subarray(0, -1))).rejects.toThrow("was cut short");
});
