import { damaged, Fault } from "../fault.ts";

export const SMALLER_GROUPS = "It is damaged, or must be written in smaller row groups.";

export function encrypted(): Fault {
  return new Fault("is an encrypted Parquet file, and Bowshot takes no keys. Export a decrypted copy.");
}

/** Runs work on a file's bytes, and reports whatever goes wrong in it as damage to `part`. */
export function orDamaged<T>(part: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof Fault) throw error;
    // A panic in the decoder arrives as a WebAssembly trap, whose message says nothing.
    const reason = error instanceof WebAssembly.RuntimeError ? "the pages cannot be decoded" : (error as Error).message;
    throw damaged(`in ${part}, ${String(reason).replace(/^(Parquet (argument )?error: )+/, "")}`);
  }
}
