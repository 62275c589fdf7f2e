const CELL_CHARACTERS = 200;

/** An exact JSON value as a cell shows it. A long one is cut, and says so. */
export function cellText(value: unknown): string {
  if (Object.is(value, -0)) return "-0";
  const text = typeof value === "string" ? value : JSON.stringify(value);
  if (text.length <= CELL_CHARACTERS) return text;
  return `${text.slice(0, CELL_CHARACTERS)}… (${text.length.toLocaleString("en-US")} characters)`;
}

/** Exact JSON writes 64-bit integers and decimals as strings, so the type alone does not tell. */
export function looksNumeric(values: unknown[]): boolean {
  const present = values.filter((value) => value != null);
  return (
    present.length > 0 &&
    present.every((value) => typeof value === "number" || (typeof value === "string" && /^-?\d+(\.\d+)?$/.test(value)))
  );
}

export function rowsText(count: number): string {
  return `${count.toLocaleString("en-US")} ${count === 1 ? "row" : "rows"}`;
}
