import { Bool, type DataType, Field, Float64, Int64, List, Struct, TimestampMillisecond, Utf8 } from "apache-arrow";
import { everyValue, type Values } from "./arrays.ts";
import { valuesAt } from "./held-type.ts";
import { MAX_GUESSED_DEPTH } from "./limits.ts";

/** The type that a column's values suggest, for an endpoint whose schema nobody knows. Mixed values are text. */
export function guessField(name: string, values: Values, depth = 0): Field {
  const present = Array.from(values).filter((value) => value != null);
  return new Field(name, guessType(present, depth), true);
}

function guessType(values: unknown[], depth: number): DataType {
  const all = (test: (value: unknown) => boolean): boolean => everyValue(values, test);
  if (values.length === 0 || depth === MAX_GUESSED_DEPTH) return new Utf8();
  if (all((value) => typeof value === "boolean")) return new Bool();
  if (all(Number.isSafeInteger) || all((value) => typeof value === "bigint")) return new Int64();
  if (all((value) => typeof value === "number")) return new Float64();
  if (all((value) => value instanceof Date)) return new TimestampMillisecond("UTC");
  if (all(Array.isArray)) return new List(guessField("item", values.flat(), depth + 1));
  if (all((value) => typeof value === "object" && !Array.isArray(value))) {
    return new Struct(guessFields(values as object[], depth + 1));
  }
  return new Utf8();
}

export function guessFields(objects: object[], depth = 0): Field[] {
  const keys = new Set<string>();
  for (const object of objects) for (const key of Object.keys(object)) keys.add(key);
  return [...keys].map((key) => guessField(key, valuesAt(objects, key), depth));
}
