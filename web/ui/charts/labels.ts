/** An estimate that holds for common interface fonts at the charts' size. */
export const CHARACTER_WIDTH = 6.6;

export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.max(1, Math.floor((length - 1) / 2));
  return `${text.slice(0, half)}…${text.slice(-half)}`.toWellFormed();
}

const withHostAlone = (label: string): string => label.replace(/=[\w+]+:\/\/([^/?#]*)[^#]*/, " at $1");

/** A contender's label with its URL cut to the host, unless another of `all` would then read the same. */
export function briefLabel(label: string, all: string[]): string {
  const brief = withHostAlone(label);
  return all.some((other) => other !== label && withHostAlone(other) === brief) ? label : brief;
}
