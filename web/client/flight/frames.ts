import { FlightError, protocolError } from "./error.ts";
import { MAX_MESSAGE_BYTES, MAX_TRAILER_BYTES } from "./limits.ts";
import { join, PieceQueue, type Pieces } from "./pieces.ts";

// A gRPC-web frame is one byte of flags, a big-endian 32-bit length, and that many bytes.
const PREFIX_BYTES = 5;
const COMPRESSED = 0x01;
const TRAILERS = 0x80;

export function encodeFrames(messages: Uint8Array[]): Uint8Array<ArrayBuffer> {
  return join(
    messages.flatMap((message) => {
      const prefix = new Uint8Array(PREFIX_BYTES);
      new DataView(prefix.buffer).setUint32(1, message.length);
      return [prefix, message];
    }),
  );
}

/** Yields each message of a reply's body, and returns its trailers, if it has any. */
export async function* readFrames(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Pieces, Headers | undefined> {
  const queue = new PieceQueue();
  let frame: { isTrailers: boolean; length: number } | undefined;
  let trailers: Headers | undefined;
  for await (const chunk of chunks) {
    queue.push(chunk);
    while (!trailers && queue.length >= (frame?.length ?? PREFIX_BYTES)) {
      if (!frame) {
        frame = readPrefix(join(queue.take(PREFIX_BYTES)));
        continue;
      }
      const payload = queue.take(frame.length);
      if (frame.isTrailers) trailers = parseTrailers(join(payload));
      else yield payload;
      frame = undefined;
    }
    if (trailers && queue.length > 0) throw protocolError("it goes on after its trailers");
  }
  if (frame || queue.length > 0) {
    throw new FlightError("unavailable", "The stream broke in the middle of a message, so the result is incomplete.");
  }
  return trailers;
}

function readPrefix(prefix: Uint8Array): { isTrailers: boolean; length: number } {
  const flags = prefix[0] as number;
  if ((flags & ~TRAILERS) === COMPRESSED) throw protocolError("it uses gRPC compression, which was not offered");
  if ((flags & ~TRAILERS) !== 0) throw protocolError("it is not in gRPC-web frames");
  const isTrailers = flags === TRAILERS;
  const length = new DataView(prefix.buffer).getUint32(1);
  const [what, limit] = isTrailers ? ["trailer", MAX_TRAILER_BYTES] : ["message", MAX_MESSAGE_BYTES];
  if (length > limit) {
    const fault = `The server sent a ${what} of ${length} bytes, past the limit of ${limit / 2 ** 20} MiB.`;
    throw new FlightError("resource_exhausted", isTrailers ? fault : `${fault} Have it send smaller batches.`);
  }
  return { isTrailers, length };
}

function parseTrailers(bytes: Uint8Array): Headers {
  const trailers = new Headers();
  // A header's value holds one byte in each character.
  const text = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
  for (const line of text.split(/\r?\n/)) {
    const [, name, value] = /^([\w.-]+):([^\0\r]*)$/.exec(line) ?? [];
    if (name !== undefined) trailers.append(name, value as string);
  }
  return trailers;
}
