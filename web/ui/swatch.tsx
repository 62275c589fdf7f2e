import type { JSX } from "preact";
import { colourOf } from "./colours.ts";

export function Swatch({ contender }: { contender: string }): JSX.Element {
  return <span class="swatch" style={{ background: colourOf(contender) }} />;
}
