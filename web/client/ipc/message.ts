import { type MessageHeader, MetadataVersion } from "apache-arrow";
import type { ByteReader } from "../byte-reader.ts";
import { cutShort, damaged, Fault, overLimit } from "../fault.ts";
import { MAX_MESSAGE_BYTES, MAX_METADATA_BYTES } from "../limits.ts";
import { Flat, viewOf } from "./flatbuffer.ts";

export interface Message {
  kind: MessageHeader;
  header: Flat;
  version: MetadataVersion;
  bodyBytes: number;
}

/** Precedes each length since Arrow 0.15. */
export const CONTINUATION = -1;

export const SMALLER_BATCHES = "It is damaged, or must be written in smaller batches.";

export async function readExactly(bytes: ByteReader, length: number, borrowed = false): Promise<Uint8Array> {
  const read = await bytes.read(length, borrowed);
  if (read.length < length) throw cutShort(`it ends inside a message, after ${bytes.position} bytes`);
  return read;
}

async function readInt32(bytes: ByteReader): Promise<number> {
  return viewOf(await readExactly(bytes, 4, true)).getInt32(0, true);
}

/**
 * Reads up to a message's body, or gives `undefined` for the end marker.
 *
 *     0xFFFFFFFF (absent in old streams) | int32 length, or 0 at the end | metadata of that length | body
 */
export async function readMessage(bytes: ByteReader): Promise<Message | undefined> {
  const first = await readInt32(bytes);
  const length = first === CONTINUATION ? await readInt32(bytes) : first;
  if (length === 0) return undefined;
  if (length < 0) throw damaged("a message has a negative length");
  if (length > MAX_METADATA_BYTES) throw overLimit(MAX_METADATA_BYTES, "bytes of metadata", "It is probably damaged.");
  // Message: version, kind of header, header, length of the body.
  const message = Flat.root(await readExactly(bytes, length));
  const [version, kind, header, bodyBytes] = [message.short(0), message.byte(1), message.table(2), message.long(3)];
  if (!header || bodyBytes < 0) throw damaged("a message has no header, or a negative length");
  if (version < MetadataVersion.V4 || version > MetadataVersion.V5) {
    throw new Fault(`has Arrow metadata of version ${version + 1}, and only 4 and 5 can be read. Export it again.`);
  }

  if (bodyBytes > MAX_MESSAGE_BYTES) throw overLimit(MAX_MESSAGE_BYTES, "bytes in one message", SMALLER_BATCHES);
  return { kind, header, version, bodyBytes };
}
