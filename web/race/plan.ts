import * as v from "valibot";
import { tableReferenceSchema } from "../../fixtures/tables/reference.ts";

export const NEEDS = ["open", "first", "columns", "rows", "sql"] as const;

const count = (min: number, max: number) => v.pipe(v.number(), v.integer(), v.minValue(min), v.maxValue(max));

/** How to ask a user's endpoint. `{table}` and `{rows}` are filled in. */
const requestSchema = v.strictObject({
  method: v.optional(v.picklist(["GET", "POST", "PUT"])),
  body: v.optional(v.string()),
  sql: v.optional(v.string()),
  ticket: v.optional(v.string()),
  /** Header name to the name of the environment variable that holds its value. Values are never in a plan. */
  headersFromEnv: v.optional(v.record(v.string(), v.string())),
});
export type EndpointRequest = v.InferOutput<typeof requestSchema>;

/** `NAME[+CODEC][@worker][=URL]`, alone or with a request that overrides the plan's. */
const entrySchema = v.union([v.string(), v.strictObject({ contender: v.string(), ...requestSchema.entries })]);
export type PlanEntry = v.InferOutput<typeof entrySchema>;

export const planSchema = v.strictObject({
  version: v.optional(v.literal(1), 1),
  table: v.optional(tableReferenceSchema, "numeric"),
  rows: v.optional(v.pipe(v.array(count(1, 1e9)), v.minLength(1), v.maxLength(12)), () => [100_000]),
  need: v.optional(v.picklist(NEEDS), "rows"),
  /** For the need `sql`: a query over `t`. By default, one that reads every column. */
  query: v.optional(v.string()),
  contenders: v.optional(v.pipe(v.array(entrySchema), v.minLength(1), v.maxLength(24)), () => [
    "json",
    "json+gzip",
    "json-columns",
    "arrow",
    "flight",
    "parquet+snappy",
  ]),
  request: v.optional(requestSchema),
  links: v.optional(v.pipe(v.array(v.string()), v.minLength(1), v.maxLength(12)), () => ["local"]),
  /** Measured rounds. Without it, a heat goes on until it is decided or `heatSeconds` are spent. */
  runs: v.optional(count(1, 1000)),
  heatSeconds: v.optional(count(1, 3600), 30),
  /** A trial that takes longer is ended and recorded as failed. */
  trialSeconds: v.optional(count(1, 3600), 120),
  batchRows: v.optional(count(1, 1e7), 16_384),
  rowGroupRows: v.optional(count(1, 1e7), 131_072),
  /** Projection: ask for these columns only. */
  columns: v.optional(v.pipe(v.array(v.string()), v.minLength(1))),
  /** Dashboard mode: this many panels load at once in every trial. */
  panels: v.optional(count(1, 32), 1),
  /** Only the command can slow the CPU. */
  cpuSlowdown: v.optional(v.pipe(v.number(), v.minValue(1), v.maxValue(20)), 1),
  /** Measures what each result holds, in an extra trial. */
  memory: v.optional(v.boolean(), false),
});
export type Plan = v.InferOutput<typeof planSchema>;
export type PlanInput = v.InferInput<typeof planSchema>;

/** Fills in the defaults, or throws a sentence that names the field at fault. */
export function parsePlan(input: unknown): Plan {
  return v.parse(planSchema, input);
}
