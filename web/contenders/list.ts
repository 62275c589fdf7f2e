import type { Codec, Format } from "../../fixtures/origin/protocol.ts";
import type { Contender } from "./contender.ts";

/** Each family has one colour, in every chart. */
export type Family = "json" | "arrow" | "flight" | "parquet" | "bytes";

/** A way in which a format or a library is known to change values. */
export type Loss = "long-integers" | "decimals" | "sub-milliseconds" | "non-finite" | "mixed-types";

export interface ContenderInfo {
  name: string;
  description: string;
  family: Family;
  /** What the origin encodes for it. */
  format: Format;
  codecs: readonly Codec[];
  /** Whether it decodes piece by piece, and so cannot hold the page for long. */
  streams: boolean;
  losses: readonly Loss[];
  load(): Promise<{ contender: Contender }>;
}

export const CONTENT_CODINGS: readonly Codec[] = ["gzip", "br"];
const IPC_CODECS: readonly Codec[] = ["lz4", "zstd"];

const json = {
  family: "json",
  codecs: CONTENT_CODINGS,
  streams: false,
  losses: ["long-integers", "decimals", "sub-milliseconds", "non-finite", "mixed-types"],
} as const;
const arrow = {
  family: "arrow",
  format: "arrow",
  codecs: [...IPC_CODECS, ...CONTENT_CODINGS],
  streams: true,
  losses: [],
} as const;
const flight = { ...arrow, family: "flight", codecs: IPC_CODECS } as const;
const parquet = {
  family: "parquet",
  format: "parquet",
  codecs: ["snappy", ...IPC_CODECS, ...CONTENT_CODINGS],
  streams: false,
  losses: [],
} as const;
const rounding = { streams: false, losses: ["decimals", "sub-milliseconds"] } as const;

export const CONTENDERS: readonly ContenderInfo[] = [
  {
    ...json,
    name: "json",
    format: "json",
    description: "an array of row objects, read whole and parsed",
    load: notYet,
  },
  {
    ...json,
    name: "json-columns",
    format: "json-columns",
    description: "an object of arrays, read whole and parsed",
    load: notYet,
  },
  {
    ...json,
    name: "ndjson",
    format: "ndjson",
    streams: true,
    description: "JSON Lines, parsed as it arrives",
    load: notYet,
  },
  {
    ...arrow,
    name: "arrow",
    description: "an Arrow IPC stream, read by Bowshot's client as it arrives",
    load: notYet,
  },
  {
    ...arrow,
    ...rounding,
    name: "arrow-stock",
    description: "the same bytes, read by apache-arrow",
    load: notYet,
  },
  {
    ...arrow,
    ...rounding,
    name: "flechette",
    description: "the same bytes, read by Flechette",
    load: notYet,
  },
  {
    ...flight,
    name: "flight",
    description: "Arrow Flight's DoGet, over gRPC-web through the bridge",
    load: notYet,
  },
  {
    ...flight,
    name: "flight-sql",
    description: "a Flight SQL statement: GetFlightInfo, then DoGet",
    load: notYet,
  },
  {
    ...parquet,
    name: "parquet",
    description: "a Parquet file, read by Bowshot's client",
    load: notYet,
  },
  {
    ...parquet,
    ...rounding,
    name: "hyparquet",
    description: "the same file, read by hyparquet",
    load: notYet,
  },
  {
    ...arrow,
    name: "bytes",
    family: "bytes",
    description: "the floor: Arrow's bytes, read and dropped. It cannot win",
    load: notYet,
  },
];

function notYet(): never {
  throw new Error("This contender is not built yet.");
}

export function contenderInfo(name: string): ContenderInfo {
  const info = CONTENDERS.find((candidate) => candidate.name === name);
  if (info) return info;
  throw new Error(`"${name}" is not a contender. Choose from ${CONTENDERS.map((known) => known.name).join(", ")}.`);
}
