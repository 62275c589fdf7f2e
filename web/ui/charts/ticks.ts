const plain = (value: number): string =>
  Number(value.toPrecision(3)).toLocaleString("en-US", { maximumFractionDigits: 6 });

function inUnits(value: number, units: string[]): string {
  if (value === 0) return "0";
  const step = Math.min(units.length - 1, Math.max(0, Math.floor(Math.log10(value) / 3)));
  return `${plain(value / 1000 ** step)} ${units[step]}`;
}

// A tick is a round number and not a measurement, so it carries no trailing zeros.
export const msTick = (ms: number): string => inUnits(ms, ["ms", "s"]);
export const bytesTick = (bytes: number): string => inUnits(bytes, ["B", "kB", "MB", "GB"]);
export const bandwidthTick = (bits: number): string => inUnits(bits, ["bit/s", "kbit/s", "Mbit/s", "Gbit/s"]);
export const ratioTick = (ratio: number): string => `${plain(ratio)}×`;

/** At most `count` round values between two positive bounds, for a logarithmic axis. */
export function logTicks(low: number, high: number, count: number): number[] {
  const first = Math.floor(Math.log10(low));
  const decades = Array.from({ length: Math.ceil(Math.log10(high)) - first + 1 }, (_, at) => 10 ** (first + at));
  const within = (steps: number[]): number[] =>
    decades.flatMap((decade) => steps.map((step) => step * decade)).filter((tick) => tick >= low && tick <= high);
  const choices = [[1, 1.2, 1.5, 2, 3, 4, 5, 6, 8], [1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1]].map(within);
  const every = Math.ceil(decades.length / count);
  return choices.find((ticks) => ticks.length <= count) ?? within([1]).filter((_, at) => at % every === 0);
}
