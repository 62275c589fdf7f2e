import { overLimit } from "../fault.ts";
import { MAX_SCHEMA_DEPTH } from "./limits.ts";
import { countAt, type Encoded, structAt, type ThriftStruct, textAt, write } from "./thrift.ts";

// Field ids and enums of SchemaElement in parquet.thrift.
const ELEMENT = { type: 1, length: 2, repetition: 3, name: 4, children: 5, converted: 6, logical: 10 };
const INT96 = 3;
const FIXED_BYTES = 7;
const CONVERTED_INTERVAL = 21;
const LOGICAL_UUID = 14;

/** Bytes of a decoded value, by physical type. For a byte array that is its offset. */
const WIDTHS = [1, 4, 8, 12, 4, 8, 4];

/** A column of values as Parquet stores them: one of the primitives inside a top-level column. */
export interface Leaf {
  /** Its position among the column chunks of a row group. */
  index: number;
  physicalType: number;
  width: number;
  /** What the decoder would get wrong or leave out. */
  mend?: "int96" | "interval" | "uuid";
}

/** A top-level column. */
export interface ColumnSchema {
  name: string;
  /** Its subtree of the schema, depth first, as the decoder is to see it. */
  elements: Encoded[];
  leaves: Leaf[];
}

function leafOf(element: ThriftStruct, index: number): Leaf {
  const type = countAt(element, ELEMENT.type);
  const leaf = { index, physicalType: type, width: WIDTHS[type] ?? countAt(element, ELEMENT.length) };
  if (type === INT96) return { ...leaf, physicalType: FIXED_BYTES, mend: "int96" };
  if (element[ELEMENT.converted] === CONVERTED_INTERVAL && leaf.width === 12) return { ...leaf, mend: "interval" };
  if (structAt(element, ELEMENT.logical)?.[LOGICAL_UUID]) return { ...leaf, mend: "uuid" };
  return leaf;
}

/** parquet-wasm wraps INT96 past 2262 and drops an interval's months, so it is asked for their twelve raw bytes. */
function asRawBytes(element: ThriftStruct): Encoded {
  return write.struct({
    [ELEMENT.type]: write.i32(FIXED_BYTES),
    [ELEMENT.length]: write.i32(12),
    [ELEMENT.repetition]: write.i32(countAt(element, ELEMENT.repetition)),
    [ELEMENT.name]: write.text(textAt(element, ELEMENT.name)),
  });
}

/** Cuts the flattened schema tree, which was read from `footer`, into its top-level columns. */
export function splitSchema(footer: Uint8Array, elements: ThriftStruct[]): ColumnSchema[] {
  let position = 0;
  let leafCount = 0;

  function next(): ThriftStruct {
    const element = elements[position++];
    if (!element) throw new Error("the schema ends early");
    return element;
  }

  function collect(element: ThriftStruct, column: ColumnSchema, depth: number): ColumnSchema {
    if (depth > MAX_SCHEMA_DEPTH) {
      throw overLimit(MAX_SCHEMA_DEPTH, "levels of nesting in a Parquet schema", "Flatten its deepest column.");
    }
    const children = countAt(element, ELEMENT.children, 0);
    const leaf = children === 0 ? leafOf(element, leafCount++) : undefined;
    if (leaf) column.leaves.push(leaf);
    const raw = leaf?.mend === "int96" || leaf?.mend === "interval";
    column.elements.push(raw ? asRawBytes(element) : write.copy(footer, element));
    for (let child = 0; child < children; child++) collect(next(), column, depth + 1);
    return column;
  }

  const columns: ColumnSchema[] = [];
  for (let left = countAt(next(), ELEMENT.children, 0); left > 0; left--) {
    const element = next();
    columns.push(collect(element, { name: textAt(element, ELEMENT.name), elements: [], leaves: [] }, 1));
  }
  return columns;
}

/** The schema of a file that holds this column alone. */
export function schemaOfOne(column: ColumnSchema): Encoded {
  const root = write.struct({ [ELEMENT.name]: write.text("schema"), [ELEMENT.children]: write.i32(1) });
  return write.list([root, ...column.elements]);
}
