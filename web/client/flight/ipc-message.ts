import { Message, RecordBatchStreamWriter, type Schema, Table } from "apache-arrow";
import { protocolError } from "./error.ts";
import type { Pieces } from "./pieces.ts";

/** One message of Arrow IPC, as Flight carries it: a flatbuffer and a body, with no framing of their own. */
export interface IpcMessage {
  kind: "schema" | "dictionary" | "batch";
  header: Uint8Array;
  body: Pieces;
}

const KINDS = [undefined, "schema", "dictionary", "batch"] as const;
// In a stream, each flatbuffer follows 0xFFFFFFFF and its own length, and is padded to 8 bytes.
const CONTINUATION = -1;
export const END_OF_STREAM = Uint8Array.of(255, 255, 255, 255, 0, 0, 0, 0);

export function readHeader(header: Uint8Array): { kind: IpcMessage["kind"]; bodyLength: number } {
  try {
    const view = new DataView(header.buffer, header.byteOffset, header.length);
    const table = view.getUint32(0, true);
    const vtable = table - view.getInt32(table, true);
    const offsetOf = (field: number): number =>
      4 + 2 * field < view.getUint16(vtable, true) ? view.getUint16(vtable + 4 + 2 * field, true) : 0;
    const kind = KINDS[offsetOf(1) && view.getUint8(table + offsetOf(1))];
    const bodyLength = offsetOf(3) && Number(view.getBigInt64(table + offsetOf(3), true));
    if (kind && bodyLength >= 0) return { kind, bodyLength };
  } catch {}
  throw protocolError("a message is not an Arrow schema or batch");
}

/** A header as it stands in an IPC stream. */
export function encapsulate(header: Uint8Array): Uint8Array {
  const padded = Math.ceil(header.length / 8) * 8;
  const framed = new Uint8Array(8 + padded);
  new Int32Array(framed.buffer, 0, 2).set([CONTINUATION, padded]);
  framed.set(header, 8);
  return framed;
}

/** The flatbuffer of an encapsulated message. Before Arrow 0.15 there was no marker, and some servers still omit it. */
export function headerOf(encapsulated: Uint8Array): Uint8Array {
  if (encapsulated.length < 8) throw protocolError("a schema is cut short");
  const view = new DataView(encapsulated.buffer, encapsulated.byteOffset, encapsulated.length);
  const start = view.getInt32(0, true) === CONTINUATION ? 8 : 4;
  return encapsulated.subarray(start, start + view.getUint32(start - 4, true));
}

export function decodeSchema(header: Uint8Array): Schema {
  if (readHeader(header).kind !== "schema") throw protocolError("a batch stands where a schema belongs");
  return Message.decode(header).header() as Schema;
}

/** The schema in a field that a server may leave empty. */
export function optionalSchema(encapsulated: Uint8Array): Schema | undefined {
  return encapsulated.length > 0 ? decodeSchema(headerOf(encapsulated)) : undefined;
}

export function messagesOf(table: Table = new Table()): IpcMessage[] {
  const messages: IpcMessage[] = [];
  let rest: Uint8Array = RecordBatchStreamWriter.writeAll(table).toUint8Array(true);
  while (rest.length > END_OF_STREAM.length) {
    const header = headerOf(rest);
    const { kind, bodyLength } = readHeader(header);
    const start = 8 + header.length;
    messages.push({ kind, header, body: [rest.subarray(start, start + bodyLength)] });
    rest = rest.subarray(start + bodyLength);
  }
  return messages;
}
