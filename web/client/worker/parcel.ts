import {
  Binary,
  BinaryView,
  Bool,
  Data,
  type DataType,
  Date_,
  Decimal,
  Dictionary,
  Duration,
  Field,
  FixedSizeBinary,
  FixedSizeList,
  Float,
  Int,
  Interval,
  LargeBinary,
  LargeList,
  LargeUtf8,
  List,
  Map_,
  Null,
  type RecordBatch,
  Schema,
  Struct,
  Time,
  Timestamp,
  Type,
  Union,
  Utf8,
  Utf8View,
  Vector,
} from "apache-arrow";
import { makeBatch } from "../batch.ts";

/** A batch on its way between threads. The schema and each chunk of a dictionary cross only once. */
export interface Parcel {
  schema?: Pick<Schema, "fields" | "metadata">;
  rows: number;
  columns: PackedData[];
}

interface PackedData {
  offset: number;
  length: number;
  nullCount: number;
  buffers: (Uint8Array | undefined)[];
  variadicBuffers: Uint8Array[];
  children: PackedData[];
  /** How many chunks of the previous dictionary in this place still hold, and the chunks that follow them. */
  dictionary?: { kept: number; added: PackedData[] };
}

const CLASSES: Record<number, { prototype: object }> = {
  [Type.Null]: Null,
  [Type.Int]: Int,
  [Type.Float]: Float,
  [Type.Binary]: Binary,
  [Type.Utf8]: Utf8,
  [Type.Bool]: Bool,
  [Type.Decimal]: Decimal,
  [Type.Date]: Date_,
  [Type.Time]: Time,
  [Type.Timestamp]: Timestamp,
  [Type.Interval]: Interval,
  [Type.List]: List,
  [Type.Struct]: Struct,
  [Type.Union]: Union,
  [Type.FixedSizeBinary]: FixedSizeBinary,
  [Type.FixedSizeList]: FixedSizeList,
  [Type.Map]: Map_,
  [Type.Duration]: Duration,
  [Type.LargeBinary]: LargeBinary,
  [Type.LargeUtf8]: LargeUtf8,
  [Type.LargeList]: LargeList,
  [Type.BinaryView]: BinaryView,
  [Type.Utf8View]: Utf8View,
  [Type.Dictionary]: Dictionary,
};

/** Packs the batches of one read, in order, each with the buffers to transfer. */
export function createPacker(): (batch: RecordBatch) => [Parcel, ArrayBuffer[]] {
  const sent = new Map<number, readonly Data[]>();
  let schema: Schema | undefined;
  return (batch) => {
    const transfer: ArrayBuffer[] = [];
    // Copied, because a buffer may be shared with batches that are still to come.
    const own = (array: Uint8Array): Uint8Array => {
      const copy = array.slice();
      transfer.push(copy.buffer);
      return copy;
    };
    const pack = (data: Data, type: DataType): PackedData => ({
      offset: data.offset,
      length: data.length,
      nullCount: data.nullCount,
      buffers: Object.values(data.buffers).map((array) => array && own(array)),
      variadicBuffers: data.variadicBuffers.map(own),
      children: data.children.map((child, index) => pack(child, (type.children[index] as Field).type)),
      dictionary: data.dictionary && packDictionary(type as Dictionary, data.dictionary.data),
    });
    const packDictionary = ({ id, dictionary }: Dictionary, chunks: readonly Data[]): PackedData["dictionary"] => {
      const before = sent.get(id) ?? [];
      let kept = 0;
      while (kept < chunks.length && chunks[kept] === before[kept]) kept++;
      sent.set(id, chunks);
      return { kept, added: chunks.slice(kept).map((chunk) => pack(chunk, dictionary)) };
    };
    const columns = batch.data.children.map((column, index) =>
      pack(column, (batch.schema.fields[index] as Field).type),
    );
    const parcel: Parcel = { rows: batch.numRows, columns };
    if (schema !== batch.schema) parcel.schema = { fields: batch.schema.fields, metadata: batch.schema.metadata };
    schema = batch.schema;
    return [parcel, transfer];
  };
}

export function createUnpacker(): (parcel: Parcel) => RecordBatch {
  const received = new Map<number, Vector>();
  let schema = new Schema();

  function unpack(packed: PackedData, type: DataType): Data {
    const { offset, length, nullCount, buffers, variadicBuffers, dictionary } = packed;
    const children = packed.children.map((child, index) => unpack(child, (type.children[index] as Field).type));
    const entries = dictionary && unpackDictionary(dictionary.kept, dictionary.added, type as Dictionary);
    return new Data(
      type,
      offset,
      length,
      nullCount,
      buffers as Partial<Data["buffers"]>,
      children,
      entries,
      variadicBuffers,
    );
  }

  function unpackDictionary(kept: number, added: PackedData[], { id, dictionary }: Dictionary): Vector {
    const before = received.get(id);
    if (before?.data.length === kept && !added.length) return before;
    const entries = new Vector([
      ...(before?.data.slice(0, kept) ?? []),
      ...added.map((chunk) => unpack(chunk, dictionary)),
    ]);
    received.set(id, entries);
    return entries;
  }

  return (parcel) => {
    if (parcel.schema) schema = new Schema(parcel.schema.fields.map(reviveField), parcel.schema.metadata);
    const columns = parcel.columns.map((column, index) => unpack(column, (schema.fields[index] as Field).type));
    return makeBatch(schema, columns, parcel.rows);
  };
}

/** A structured clone keeps an object's properties and loses its class. */
function reviveField(field: Field): Field {
  reviveType(field.type);
  return Object.setPrototypeOf(field, Field.prototype);
}

function reviveType(type: DataType): void {
  if (type.typeId === Type.Dictionary)
    [(type as Dictionary).indices, (type as Dictionary).dictionary].forEach(reviveType);
  else type.children?.forEach(reviveField);
  Object.setPrototypeOf(type, CLASSES[type.typeId]?.prototype ?? null);
}
