import { Fault } from "../fault.ts";
import type { Flat } from "./flatbuffer.ts";

/** Gives exactly `size` bytes in memory of their own, or throws. */
export type Decompress = (compressed: Uint8Array, size: number) => Uint8Array;

let lz4: Decompress | undefined;
let zstd: Decompress | undefined;

/** BodyCompression: codec, method. Each codec is loaded on first use. */
export async function loadCodec(compression: Flat): Promise<Decompress> {
  const codec = compression.byte(0);
  if (codec > 1 || compression.byte(1))
    throw new Fault("uses a compression other than LZ4 or zstd. It is damaged, or newer.");
  if (codec === 0) lz4 ??= (await import("./lz4.ts")).decompressLz4;
  else zstd ??= await (await import("./zstd.ts")).zstdDecompressor();
  return (codec ? zstd : lz4) as Decompress;
}
