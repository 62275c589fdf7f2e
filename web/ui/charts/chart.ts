import type { PlotOptions } from "@observablehq/plot";

/** Figures as text. The first column names each row. */
export interface FigureTable {
  head: string[];
  rows: string[][];
  /** Columns, after the first, that hold words and so align to the start. */
  textColumns?: number[];
}

export type Extent = readonly [low: number, high: number];

export function sharedExtent(charts: (Chart | undefined)[]): Extent | undefined {
  const ends = charts.flatMap((chart) => chart?.extent ?? []);
  return ends.length > 0 ? [Math.min(...ends), Math.max(...ends)] : undefined;
}

/** Everything that the page and the exports need to show one chart. */
export interface Chart {
  title: string;
  caption: string;
  table: FigureTable;
  /** The ends of the value axis. Two charts side by side are both drawn to what covers the two. */
  extent?: Extent;
  /** Below this width the chart scrolls sideways. */
  minWidth?: number;
  plot(width: number, extent?: Extent): PlotOptions;
}
