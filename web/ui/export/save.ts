import { reportToMarkdown } from "../../race/markdown.ts";
import type { Heat, Report } from "../../race/report.ts";
import { environmentPhrase } from "../../race/wording.ts";
import { heatCharts, sweepCharts } from "../charts/choose.ts";
import { winnersMap } from "../charts/winners-map.ts";
import { saveFile } from "../save-file.ts";
import { reportToHtml } from "./html.tsx";
import { chartsToSvg } from "./svg.ts";

function save({ environment }: Report, extension: string, type: string, text: string): void {
  saveFile(new Blob([text], { type }), `bowshot-${environment.date.slice(0, 19).replace(/\D/g, "-")}.${extension}`);
}

export function saveJson(report: Report): void {
  save(report, "json", "application/json", `${JSON.stringify(report, null, 2)}\n`);
}

export function saveMarkdown(report: Report): void {
  save(report, "md", "text/markdown", reportToMarkdown(report));
}

export function saveHtml(report: Report): void {
  save(report, "html", "text/html", reportToHtml(report));
}

/** The charts that the page shows for one heat, under the verdict and caveats that they justify. */
export function saveSvg(report: Report, heat: Heat): void {
  const { heats, plan, summary = "", environment } = report;
  const sentences = [summary, heat.verdict.text, `${environmentPhrase(environment)}.`].join("\n").split("\n");
  const charts = [winnersMap(heats), ...sweepCharts(heats, [heat]), ...heatCharts(plan, heat)].filter(
    (chart) => chart !== undefined,
  );
  save(report, "svg", "image/svg+xml", chartsToSvg(sentences, charts));
}
