import * as Plot from "@observablehq/plot";
import { CHARACTER_WIDTH, shorten } from "./labels.ts";

const LINE_HEIGHT = 19;
const MAX_LABEL_LENGTH = 36;

export interface LegendItem {
  label: string;
  /** Drawn one over another. */
  swatches: Plot.DotOptions[];
}

/** A legend made of marks, in a top margin of `height`, so that it is part of the SVG when that is saved. */
export function legend(
  items: LegendItem[],
  width: number,
  marginLeft: number,
): { marks: Plot.Markish; height: number } {
  let [x, line] = [0, 0];
  const placed = items.map(({ label, swatches }) => {
    const text = shorten(label, MAX_LABEL_LENGTH);
    const itemWidth = 30 + text.length * CHARACTER_WIDTH;
    if (x > 0 && x + itemWidth > width) [x, line] = [0, line + 1];
    x += itemWidth;
    return { text, swatches, left: x - itemWidth - marginLeft, line };
  });
  const height = items.length === 0 ? 0 : (line + 1) * LINE_HEIGHT + 6;
  const marks = placed.map(({ text, swatches, left, line }) => {
    const at = { frameAnchor: "top-left", dy: 8 + line * LINE_HEIGHT - height } as const;
    return [
      swatches.map((swatch) => Plot.dot([0], { ...at, dx: left + 6, symbol: "square", r: 5.5, ...swatch })),
      Plot.text([text], { ...at, dx: left + 16, lineAnchor: "middle" }),
    ];
  });
  return { marks, height };
}
