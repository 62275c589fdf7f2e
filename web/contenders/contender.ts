import type { RecordBatch } from "apache-arrow";
import type { Codec } from "../../fixtures/origin/protocol.ts";
import type { Columns, Row } from "../client/types.ts";

/** The need `first` is met by this many rows. */
export const FIRST_ROWS = 100;

/** What to ask for, as plain data, so that it can be sent to a worker. */
export interface Target {
  /** Over HTTP, the data's address. For Flight, the upstream's address on the bridge. */
  url: string;
  method?: string;
  body?: string;
  headers?: Record<string, string>;
  ticket?: string;
  sql?: string;
  codec?: Codec;
  columns?: string[];
  /** Whether to read the file by range requests. */
  ranges?: boolean;
}

/** One load in progress. A contender makes every request through it, and tells it what work it does. */
export interface Load extends Target {
  signal: AbortSignal;
  /** Adds the target's method, body and headers, and throws unless the reply is a success. */
  fetch: typeof fetch;
  /** Runs work that turns bytes into values, and counts its time as decoding. */
  decode<T>(work: () => T): T;
  /** For work that a library times itself, or that is not one call: the decoding time to add. */
  addDecodeMs(ms: number): void;
  /** How many rows have arrived and been decoded so far. */
  reached(rows: number): void;
}

/** One way to meet each need. It hands over its library's natural values. */
export interface Contender {
  open(load: Load): Promise<number>;
  first(load: Load): Promise<Row[]>;
  columns(load: Load): Promise<Columns>;
  rows(load: Load): Promise<Row[]>;
  /** The data as Arrow, exactly. Only the contenders that use our client have it. */
  batches?(load: Load): AsyncIterable<RecordBatch>;
}
