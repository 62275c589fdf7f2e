type Mode = "exact" | "plain" | "json";
type Pair = [first: unknown, last: unknown];
interface Case {
  exact: Pair;
  plain?: Pair;
  json?: Pair;
  /** The array that holds the column's exact values where none is null. */
  typed?: unknown;
}

const bytes = (...values: number[]) => Uint8Array.from(values);
const struct = (a: number, text: string) => ({ a, a_1: text, ["__proto__"]: a });
const interval = (months: number, days: number, nanoseconds: unknown) => ({ months, days, nanoseconds });
const LONG = "a value too long to fit in a view 🏹";

/** The columns that write_samples.py writes. Each has three rows, and the middle one is null. */
export const EVERY_TYPE: Record<string, Case> = {
  null: { exact: [null, null] },
  bool: { exact: [true, false] },
  int8: { exact: [-128, 127], typed: Int8Array },
  uint16: { exact: [0, 65_535], typed: Uint16Array },
  int32: { exact: [-(2 ** 31), 2 ** 31 - 1], typed: Int32Array },
  uint32: { exact: [0, 2 ** 32 - 1], typed: Uint32Array },
  int64: {
    exact: [-(2n ** 63n), 2n ** 53n + 1n],
    plain: [-(2 ** 63), 2 ** 53],
    json: ["-9223372036854775808", "9007199254740993"],
    typed: BigInt64Array,
  },
  uint64: {
    exact: [0n, 2n ** 64n - 1n],
    plain: [0, 2 ** 64],
    json: ["0", "18446744073709551615"],
    typed: BigUint64Array,
  },
  float16: { exact: [2 ** -24, -Infinity], json: [2 ** -24, "-Infinity"], typed: Float32Array },
  float32: { exact: [Math.fround(0.1), Infinity], json: [0.10000000149011612, "Infinity"], typed: Float32Array },
  float64: { exact: [Number.NaN, 5e-324], json: ["NaN", 5e-324], typed: Float64Array },
  decimal32: { exact: ["-200.50", "0.07"], plain: [-200.5, 0.07] },
  decimal64: { exact: ["-999999999999.999999", "-0.000001"], plain: [-1e12, -0.000001] },
  decimal128: { exact: ["9".repeat(38), "-1"], plain: [1e38, -1] },
  decimal256: { exact: [`-1.${"0".repeat(39)}1`, `0.${"0".repeat(40)}`], plain: [-1, 0] },
  hundreds: { exact: ["1200", "0"], plain: [1200, 0] },
  date32: {
    exact: [Date.parse("2024-02-29"), Date.parse("-000001-12-31")],
    plain: [new Date("2024-02-29"), new Date("-000001-12-31")],
    json: ["2024-02-29", "-000001-12-31"],
    typed: Float64Array,
  },
  date64: {
    exact: [-86_400_000, 253_402_300_800_000],
    plain: [new Date("1969-12-31"), new Date("+010000-01-01")],
    json: ["1969-12-31", "+010000-01-01"],
    typed: Float64Array,
  },
  time32: { exact: [86_399_500n, 0n], plain: [86_399_500, 0], json: ["23:59:59.5", "00:00:00"], typed: BigInt64Array },
  time64: {
    exact: [1n, 45_296_000_000_000n],
    plain: [1, 45_296_000_000_000],
    json: ["00:00:00.000000001", "12:34:56"],
    typed: BigInt64Array,
  },
  seconds: {
    exact: [-1n, 1_709_164_800n],
    plain: [new Date(-1000), new Date("2024-02-29")],
    json: ["1969-12-31T23:59:59", "2024-02-29T00:00:00"],
    typed: BigInt64Array,
  },
  nanoseconds: {
    exact: [1_709_164_800_123_456_789n, -1n],
    plain: [new Date("2024-02-29T00:00:00.123Z"), new Date(-1)],
    json: ["2024-02-29T00:00:00.123456789Z", "1969-12-31T23:59:59.999999999Z"],
    typed: BigInt64Array,
  },
  duration: {
    exact: [-5n, 2n ** 53n + 1n],
    plain: [-5, 2 ** 53],
    json: ["-5", "9007199254740993"],
    typed: BigInt64Array,
  },
  interval: {
    exact: [interval(14, 3, 4_000_000_000n), interval(-1, -2, -3n)],
    plain: [interval(14, 3, 4e9), interval(-1, -2, -3)],
    json: [interval(14, 3, "4000000000"), interval(-1, -2, "-3")],
  },
  utf8: { exact: ["\ufeffgrößer", ""] },
  large_utf8: { exact: ["🏹", 'say "hi"\n'] },
  utf8_view: { exact: ["short", LONG] },
  binary: { exact: [bytes(0, 255), bytes()], json: ["AP8=", ""] },
  large_binary: { exact: [bytes(97), bytes(98, 99)], json: ["YQ==", "YmM="] },
  binary_view: { exact: [bytes(1), new Uint8Array(13)], json: ["AQ==", "AAAAAAAAAAAAAAAAAA=="] },
  fixed_binary: { exact: [bytes(97, 98), bytes(99, 100)], json: ["YWI=", "Y2Q="] },
  uuid: { exact: ["550e8400-e29b-41d4-a716-446655440000", "00000000-0000-0000-0000-000000000000"] },
  other_extension: { exact: ["{}", "[]"] },
  list: { exact: [[1n, null], []], plain: [[1, null], []], json: [["1", null], []] },
  large_list: {
    exact: [
      [["a"], null],
      [[], ["b", "c"]],
    ],
  },
  fixed_list: {
    exact: [
      [1, 2],
      [null, 4],
    ],
  },
  list_view: {
    exact: [
      [2, 3],
      [1, 2],
    ],
  },
  large_list_view: { exact: [["a", null], []] },
  struct: { exact: [struct(1, "x"), struct(3, "y")] },
  map: {
    exact: [
      [
        [1, "a"],
        [1, null],
      ],
      [],
    ],
  },
  dictionary: { exact: ["b", "a"] },
  dictionary_of_numbers: { exact: [1.5, 1.5], typed: Float64Array },
  run_end: { exact: ["x", "y"] },
  sparse_union: { exact: [1, "y"] },
  dense_union: { exact: [3, "y"] },
};

export function expectedColumns(mode: Mode = "exact", names = Object.keys(EVERY_TYPE)) {
  return Object.fromEntries(
    names.map((name) => {
      const [first, last] = EVERY_TYPE[name][mode] ?? EVERY_TYPE[name].exact;
      return [name, [first, null, last]];
    }),
  );
}

export function expectedRows(mode: Mode = "exact", names = Object.keys(EVERY_TYPE)) {
  const columns = expectedColumns(mode, names);
  return [0, 1, 2].map((row) => Object.fromEntries(names.map((name) => [name, columns[name][row]])));
}
