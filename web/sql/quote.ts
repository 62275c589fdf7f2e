export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function quoteText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** Names that DuckDB can tell apart: it ignores the case of ASCII letters, and takes no empty name and no NUL. */
export function sqlNames(names: readonly string[]): string[] {
  const fold = (name: string): string => name.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  const wanted = names.map((name) => name.replaceAll("\0", "\uFFFD") || "unnamed");
  const reserved = new Set(wanted.map(fold));
  const suffixes = new Map<string, number>();
  return wanted.map((name) => {
    let suffix = suffixes.get(fold(name));
    suffixes.set(fold(name), suffix ?? 0);
    if (suffix === undefined) return name;
    do suffix++;
    while (reserved.has(fold(`${name}_${suffix}`)));
    suffixes.set(fold(name), suffix);
    reserved.add(fold(`${name}_${suffix}`));
    return `${name}_${suffix}`;
  });
}
