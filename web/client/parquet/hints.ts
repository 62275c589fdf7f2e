import { DataType, type Field, Message, Schema, Type } from "apache-arrow";
import { Flat } from "../ipc/flatbuffer.ts";
import { readSchema } from "../ipc/schema.ts";
import { ARROW_SCHEMA_KEY } from "./column-file.ts";
import type { Footer } from "./footer.ts";
import { isNested, mapChildren } from "./mend.ts";

const PLAIN_TYPES = [Type.Bool, Type.Float, Type.Utf8, Type.Binary, Type.Int];
const DICTIONARY_TYPES = [Type.Utf8, Type.LargeUtf8, Type.Binary, Type.LargeBinary];

/**
 * The Arrow schema that a writer left in the footer, as an IPC message in base64. It restores what Parquet has no
 * type for: zones, durations, dictionaries. The file's values stand without it, so one that cannot be used is dropped.
 */
export function storedSchema({ metadata, columns }: Footer): Schema | undefined {
  const stored = metadata.get(ARROW_SCHEMA_KEY);
  if (!stored) return undefined;
  try {
    const bytes = Uint8Array.from(atob(stored), (character) => character.charCodeAt(0));
    // Before the message come its length and, since Arrow 0.15, a marker of four 0xff.
    const schema = readSchema(Flat.root(bytes.subarray(bytes[3] === 0xff ? 8 : 4)).table(2) as Flat).schema;
    return schema.fields.length === columns.length ? schema : undefined;
  } catch {
    return undefined;
  }
}

/** The decoder keeps dictionaries of text and bytes, and fails on some others, so those are asked for as values. */
function decodable(field: Field): Field {
  const { type } = field;
  if (isNested(type)) return mapChildren(field, decodable);
  const isKept = !DataType.isDictionary(type) || DICTIONARY_TYPES.includes(type.dictionary.typeId);
  return isKept ? field : field.clone({ type: type.dictionary });
}

/** The same for a file of one column, or nothing where Parquet's own type says it all. */
export function hintFor(field: Field): string | undefined {
  if (PLAIN_TYPES.includes(field.typeId) && field.metadata.size === 0) return undefined;
  const message = Message.encode(Message.from(new Schema([decodable(field)])));
  return btoa(Array.from(message, (byte) => String.fromCharCode(byte)).join(""));
}
