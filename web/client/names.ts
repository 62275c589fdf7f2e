import { Fault } from "./fault.ts";

/** A repeated name takes the first of `name_1`, `name_2`, … that no other column has. */
export function uniqueNames(names: readonly string[]): string[] {
  const taken = new Set(names);
  const lastSuffix = new Map<string, number>();
  return names.map((name) => {
    let suffix = lastSuffix.get(name);
    if (suffix === undefined) {
      lastSuffix.set(name, 0);
      return name;
    }
    do suffix++;
    while (taken.has(`${name}_${suffix}`));
    lastSuffix.set(name, suffix);
    taken.add(`${name}_${suffix}`);
    return `${name}_${suffix}`;
  });
}

/** The position of each wanted column among unique names. */
export function columnIndices(names: readonly string[], wanted: readonly string[]): number[] {
  const positions = new Map(names.map((name, index) => [name, index]));
  return [...new Set(wanted)].map((name) => {
    const index = positions.get(name);
    if (index !== undefined) return index;
    const shown = names.slice(0, 20).map((other) => JSON.stringify(other));
    throw new Fault(
      `has no column ${JSON.stringify(name)}. It has ${shown.join(", ") || "none"}${names.length > 20 ? ", …" : "."}`,
    );
  });
}
