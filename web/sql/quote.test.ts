import fc from "fast-check";
import { expect, test } from "vitest";
import { propertySettings } from "../../scripts/testing/property.ts";
import { sqlNames } from "./quote.ts";

test("renames only the names that DuckDB could not tell apart", () => {
  expect(sqlNames(["a", "A", "a_1", "", "é", "É", "x\0y"])).toEqual([
    "a",
    "A_2",
    "a_1",
    "unnamed",
    "é",
    "É",
    "x\uFFFDy",
  ]);
});

test("fuzz: any names become distinct without regard to case", () => {
  const name = fc.string({ unit: fc.constantFrom("a", "A", "_", "1", "2"), maxLength: 4 });
  fc.assert(
    fc.property(fc.array(name, { maxLength: 30 }), (names) => {
      expect(new Set(sqlNames(names).map((each) => each.toLowerCase())).size).toBe(names.length);
    }),
    propertySettings(),
  );
});
