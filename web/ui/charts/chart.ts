import type { PlotOptions } from "@observablehq/plot";

/** Figures as text. The first column names each row. */
export interface FigureTable {
  head: string[];
  rows: string[][];
  /** Columns, after the first, that hold words and so align to the start. */
  textColumns?: number[];
}

/** Everything that the page and the exports need to show one chart. */
export interface Chart {
  title: string;
  caption: string;
  table: FigureTable;
  /** The end of the value axis. Two charts side by side are both drawn to the larger one. */
  extent?: number;
  /** Below this width the chart scrolls sideways. */
  minWidth?: number;
  plot(width: number, extent?: number): PlotOptions;
}
