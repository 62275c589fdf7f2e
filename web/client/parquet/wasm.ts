export type ParquetWasm = typeof import("parquet-wasm");

let loading: Promise<ParquetWasm> | undefined;

async function load(): Promise<ParquetWasm> {
  const wasm = await import("parquet-wasm");
  // The package's build for Node starts itself. The one for browsers exports a function that fetches the module.
  if (typeof wasm.default === "function") await wasm.default();
  return wasm;
}

/** parquet-wasm, fetched on first use. A failed download is tried again on the next call. */
export function loadParquetWasm(): Promise<ParquetWasm> {
  loading ??= load().catch((cause: Error) => {
    loading = undefined;
    throw new Error(
      `The Parquet decoder could not be loaded: ${cause.message}. It needs WebAssembly, and ` +
        "'wasm-unsafe-eval' under a Content Security Policy.",
      { cause },
    );
  });
  return loading;
}
