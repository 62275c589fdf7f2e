import { RecordBatchStreamWriter, type Schema, type Table } from "apache-arrow";
import { Fault } from "../fault.ts";
import { Flat, viewOf } from "../ipc/flatbuffer.ts";
import { CONTINUATION } from "../ipc/message.ts";
import { readSchema, type WireSchema } from "../ipc/schema.ts";
import { FlightError, protocolError } from "./error.ts";
import type { Pieces } from "./pieces.ts";

/** One message of Arrow IPC, as Flight carries it: a flatbuffer and a body, with no framing of their own. */
export interface IpcMessage {
  kind: "schema" | "dictionary" | "batch";
  header: Uint8Array;
  body: Pieces;
}

const KINDS = [undefined, "schema", "dictionary", "batch"] as const;
export const END_OF_STREAM = Uint8Array.of(255, 255, 255, 255, 0, 0, 0, 0);

/** A Message is: version, kind of header, header, length of the body. */
export function readHeader(header: Uint8Array): { kind: IpcMessage["kind"]; bodyLength: number } {
  return namingFaults(() => {
    const message = Flat.root(header);
    const [kind, bodyLength] = [KINDS[message.byte(1)], message.long(3)];
    if (!kind || bodyLength < 0) throw protocolError("a message is not an Arrow schema or batch");
    return { kind, bodyLength };
  });
}

/** A DictionaryBatch is: id, a batch of one column, whether it adds to the dictionary or replaces it. */
export function readDictionaryHeader(header: Uint8Array): { id: number; isDelta: boolean } {
  return namingFaults(() => {
    const dictionary = Flat.root(header).table(2);
    return { id: dictionary?.long(0) ?? 0, isDelta: Boolean(dictionary?.byte(2)) };
  });
}

function namingFaults<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof Fault ? new FlightError("internal", `The server's reply ${error.message}`) : error;
  }
}

/** A header as it stands in an IPC stream: after a marker and its own length, and padded to 8 bytes. */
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
  const view = viewOf(encapsulated);
  const start = view.getInt32(0, true) === CONTINUATION ? 8 : 4;
  return encapsulated.subarray(start, start + view.getUint32(start - 4, true));
}

export function decodeSchema(header: Uint8Array): WireSchema {
  return namingFaults(() => {
    const schema = readHeader(header).kind === "schema" && Flat.root(header).table(2);
    if (!schema) throw protocolError("something else stands where a schema belongs");
    return readSchema(schema);
  });
}

/** The schema in a field that a server may leave empty. */
export function optionalSchema(encapsulated: Uint8Array): Schema | undefined {
  return encapsulated.length > 0 ? decodeSchema(headerOf(encapsulated)).schema : undefined;
}

export function messagesOf(table: Table): IpcMessage[] {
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
