import { type Data, type Date_, DateUnit, type Interval, IntervalUnit, type Time, type Timestamp } from "apache-arrow";
import { type Decoder, type Mode, mapped, typed, withNulls, wordsOf } from "./fill.ts";
import { bigIntegers, doubles, stored } from "./numbers.ts";

const DAY_MS = 86_400_000;
/** The Gregorian calendar repeats every 400 years, which lets `Date` name days far beyond its own range. */
const ERA_DAYS = 146_097;

export const counts: Decoder = typed(BigInt64Array, stored);

export function dates({ unit }: Date_, mode: Mode): Decoder {
  const epochMs = typed(Float64Array, unit === DateUnit.DAY ? daysAsMs : doubles);
  if (mode === "json") return mapped(epochMs, (ms: number) => dateText(Math.floor(ms / DAY_MS)));
  return mode === "plain" ? mapped(epochMs, (ms: number) => new Date(ms)) : epochMs;
}

function daysAsMs(data: Data, from: number, to: number): Float64Array {
  const days: Int32Array = data.values;
  const out = new Float64Array(to - from);
  for (let row = from; row < to; row++) out[row - from] = (days[row] as number) * DAY_MS;
  return out;
}

export function times({ unit, bitWidth }: Time, mode: Mode): Decoder {
  const exact = bitWidth === 64 ? counts : typed(BigInt64Array, widened);
  if (mode !== "json") return bigIntegers(exact, mode);
  return mapped(exact, (count: bigint) => (count < 0n ? `-${timeText(-count, unit)}` : timeText(count, unit)));
}

function widened(data: Data, from: number, to: number): BigInt64Array {
  return BigInt64Array.from(stored(data, from, to) as Int32Array, BigInt);
}

export function timestamps({ unit, timezone }: Timestamp, mode: Mode): Decoder {
  if (mode === "exact") return counts;
  const perSecond = 1000n ** BigInt(unit);
  if (mode === "plain")
    return mapped(counts, (count: bigint) => new Date(Number(floorDivide(count * 1000n, perSecond))));
  const perDay = perSecond * 86_400n;
  return mapped(counts, (count: bigint) => {
    const days = floorDivide(count, perDay);
    return `${dateText(Number(days))}T${timeText(count - days * perDay, unit)}${timezone ? "Z" : ""}`;
  });
}

/** By unit: months; or days and milliseconds; or months, days and 64 bits of nanoseconds. */
export function intervals({ unit }: Interval, mode: Mode): Decoder {
  const present = { exact: BigInt, plain: Number, json: String }[mode];
  const value = (months = 0, days = 0, nanoseconds = 0n): object => ({
    months,
    days,
    nanoseconds: present(nanoseconds),
  });
  return {
    fill: withNulls((data, from, to, out, at) => {
      const words = wordsOf(data.values);
      const big = (index: number): bigint => BigInt(words[index] as number);
      for (let row = from; row < to; row++) {
        if (unit === IntervalUnit.YEAR_MONTH) out[at++] = value(words[row]);
        else if (unit === IntervalUnit.DAY_TIME) out[at++] = value(0, words[2 * row], big(2 * row + 1) * 1_000_000n);
        else
          out[at++] = value(
            words[4 * row],
            words[4 * row + 1],
            (big(4 * row + 3) << 32n) | (big(4 * row + 2) & 0xffff_ffffn),
          );
      }
    }),
  };
}

function floorDivide(count: bigint, by: bigint): bigint {
  return count / by - (count % by < 0n ? 1n : 0n);
}

function pad(value: number | bigint, digits = 2): string {
  return String(value).padStart(digits, "0");
}

function dateText(days: number): string {
  const eras = Math.floor(days / ERA_DAYS);
  const date = new Date((days - eras * ERA_DAYS) * DAY_MS);
  const year = date.getUTCFullYear() + eras * 400;
  const yearText = year >= 0 && year <= 9999 ? pad(year, 4) : (year < 0 ? "-" : "+") + pad(Math.abs(year), 6);
  return `${yearText}-${pad(date.getUTCMonth() + 1)}-${pad(date.getUTCDate())}`;
}

/** Each step of `unit` is three more digits of a second. */
function timeText(count: bigint, unit: number): string {
  const digits = pad(count, 3 * unit + 1);
  const point = digits.length - 3 * unit;
  const seconds = Number(digits.slice(0, point));
  const fraction = digits.slice(point).replace(/0+$/, "");
  const clock = `${pad(Math.floor(seconds / 3600))}:${pad(Math.floor(seconds / 60) % 60)}:${pad(seconds % 60)}`;
  return fraction ? `${clock}.${fraction}` : clock;
}
