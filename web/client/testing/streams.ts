import { readFileSync } from "node:fs";
import { Message, makeVector, Table, tableToIPC } from "apache-arrow";

export function sample(name: string) {
  return new Uint8Array(readFileSync(new URL(`samples/${name}`, import.meta.url)));
}

/** A column `n` that counts from 0, in batches of these sizes, as apache-arrow writes it. */
export function counting(sizes: number[], format: "stream" | "file" = "stream") {
  let next = 0;
  const tables = sizes.map((length) => new Table({ n: makeVector(Int32Array.from({ length }, () => next++)) }));
  return tableToIPC(new Table(tables.flatMap((table) => table.batches)), format);
}

/** Chunks of these sizes in turn, at odd addresses in one buffer that is overwritten for each. */
export async function* chunked(bytes: Uint8Array, sizes: number[]) {
  const reused = new Uint8Array(Math.max(...sizes) + 8);
  for (let at = 0, turn = 0; at < bytes.length; turn++) {
    const chunk = bytes.subarray(at, at + sizes[turn % sizes.length]);
    reused.fill(0xaa).set(chunk, turn % 8);
    at += chunk.length;
    yield reused.subarray(turn % 8, (turn % 8) + chunk.length);
  }
}

/** A byte stream, as fetch gives, which can be read into the reader's own buffer. */
export function byteStream(bytes: Uint8Array, sizes: number[]) {
  const chunks = chunked(bytes, sizes);
  return new ReadableStream({
    type: "bytes",
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (!done) return controller.enqueue(value.slice());
      controller.close();
      controller.byobRequest?.respond(0);
    },
  });
}

/** A copy in which every 64-bit integer `from` has become `to`. */
export function withLong(bytes: Uint8Array, from: number, to: number) {
  const copy = Buffer.from(bytes);
  const needle = Buffer.from(BigInt64Array.of(BigInt(from)).buffer);
  if (!copy.includes(needle)) throw new Error(`No ${from} to replace.`);
  for (let at = copy.indexOf(needle); at >= 0; at = copy.indexOf(needle, at + 8)) copy.writeBigInt64LE(BigInt(to), at);
  return copy;
}

/** Where each message of a stream starts, the end marker included. */
export function messageStarts(bytes: Uint8Array, from = 0) {
  const view = Buffer.from(bytes);
  const starts = [from];
  for (let at = from; view.readInt32LE(at + 4) > 0; starts.push(at)) {
    const end = at + 8 + view.readInt32LE(at + 4);
    at = end + Message.decode(bytes.subarray(at + 8, end)).bodyLength;
  }
  return starts;
}
