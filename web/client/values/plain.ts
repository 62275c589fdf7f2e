import { DataType } from "apache-arrow";
import type { ValueOptions } from "../types.ts";
import { roundedDecimals } from "./decimals.ts";
import { mapped, type Style, typed } from "./fill.ts";
import { doubles } from "./numbers.ts";
import { floorDivide, type IntervalValue, perSecond } from "./temporal.ts";

const exactStyle: Style = (_, exact) => exact;

/** Numbers and `Date`s, as chart libraries want them. */
const plainStyle: Style = (type, exact) => {
  if (DataType.isDecimal(type)) return roundedDecimals(type);
  if (DataType.isDate(type)) return mapped(exact, (ms: number) => new Date(ms));
  if (DataType.isTimestamp(type)) {
    const second = perSecond(type.unit);
    return mapped(exact, (count: bigint) => new Date(Number(floorDivide(count * 1000n, second))));
  }
  if (DataType.isInterval(type))
    return mapped(exact, (value: IntervalValue) => ({ ...value, nanoseconds: Number(value.nanoseconds) }));
  return exact.numbers?.ArrayType.name.startsWith("Big") ? typed(Float64Array, doubles) : exact;
};

export function styleOf({ values }: ValueOptions): Style {
  return values === "plain" ? plainStyle : exactStyle;
}
