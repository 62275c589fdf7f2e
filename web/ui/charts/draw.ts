import { plot } from "@observablehq/plot";
import type { Chart, Extent } from "./chart.ts";

export const CHART_FONT =
  '-apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, "Noto Sans", "Liberation Sans", sans-serif';

export function drawChart(chart: Chart, width: number, extent?: Extent): SVGSVGElement {
  const options = chart.plot(Math.max(width, chart.minWidth ?? 0), extent);
  const style = { fontFamily: CHART_FONT, fontSize: "12px" };
  const svg = plot({ ...options, style, figure: false, className: "plot" }) as SVGSVGElement;
  // Plot labels its groups, which ARIA forbids without a role. The table beside the chart is what a reader hears.
  for (const group of svg.querySelectorAll("[aria-label]")) group.removeAttribute("aria-label");
  svg.querySelector("style")?.remove();
  svg.setAttribute("role", "img");
  svg.setAttribute("aria-label", `${chart.title}. ${chart.caption}`);
  return svg;
}
