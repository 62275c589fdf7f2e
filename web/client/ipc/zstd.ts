import { decompress, init } from "@bokuweb/zstd-wasm";
import { damaged, Fault, overLimit } from "../fault.ts";
import { MAX_ZSTD_BYTES } from "../limits.ts";
import type { Decompress } from "./codecs.ts";
import { SMALLER_BATCHES } from "./message.ts";

/** A block of 4 bytes repeats one byte at most 128 KiB times. */
const MAX_RATIO = 32_768;
const LOAD_SECONDS = 60;
const EMPTY_MODULE = new Uint8Array([0, 0x61, 0x73, 0x6d, 1, 0, 0, 0]);

let loading: Promise<void> | undefined;

/** Starts the zstd module. It breaks if started twice, so code that compresses with it must come here too. */
export function loadZstd(): Promise<void> {
  loading ??= start().catch((cause) => {
    loading = undefined;
    const needs = "It needs WebAssembly, 'wasm-unsafe-eval' in the page's policy, and its .wasm file";
    throw new Fault(`is compressed with zstd, whose decoder did not load. ${needs}.`, { cause });
  });
  return loading;
}

/** The library's `init` never settles when it fails, so a refusal is provoked beforehand, and the rest is timed. */
async function start(): Promise<void> {
  await WebAssembly.compile(EMPTY_MODULE);
  let timer: ReturnType<typeof setTimeout> | undefined;
  await new Promise((resolve, reject) => {
    timer = setTimeout(() => reject(new Error(`No answer in ${LOAD_SECONDS} s.`)), LOAD_SECONDS * 1000);
    init().then(resolve, reject);
  }).finally(() => clearTimeout(timer));
}

export async function zstdDecompressor(): Promise<Decompress> {
  await loadZstd();
  return (compressed, size) => {
    // The library allocates whatever the frame declares, and does not notice when that fails.
    if (size > compressed.length * MAX_RATIO || (declaredSize(compressed) ?? size) !== size) {
      throw damaged("a zstd buffer declares a wrong length");
    }
    if (size + compressed.length > MAX_ZSTD_BYTES)
      throw overLimit(MAX_ZSTD_BYTES, "bytes in one zstd buffer", SMALLER_BATCHES);
    let bytes: Uint8Array | undefined;
    try {
      bytes = decompress(compressed, { defaultHeapSize: size });
    } catch {}
    if (bytes?.length !== size) throw damaged("a zstd buffer does not decompress");
    return bytes;
  };
}

/** After the magic: a descriptor, a window byte unless the frame is one segment, a dictionary's id, the size. */
function declaredSize(frame: Uint8Array): number | undefined {
  const descriptor = frame[4] ?? 0;
  const oneSegment = (descriptor >> 5) & 1;
  const width = descriptor >> 6 ? 1 << (descriptor >> 6) : oneSegment;
  if (!width) return undefined;
  const at = 6 - oneSegment + ((1 << (descriptor & 3)) >> 1);
  return frame.subarray(at, at + width).reduceRight((size, byte) => size * 256 + byte, 0) + (width === 2 ? 256 : 0);
}
