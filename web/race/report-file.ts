import * as v from "valibot";
import { parseLink } from "../../edge-proxy/link.ts";
import { parseContender } from "../contenders/spec.ts";
import { formatBytes } from "./figures.ts";
import { type Plan, parsePlan } from "./plan.ts";
import { type Report, reportSchema } from "./report.ts";

export const MAX_REPORT_BYTES = 64e6;

/** Checks a report that came from outside, so that whatever passes can be drawn. */
export function checkReport(input: unknown): Report {
  if (v.is(v.object({ version: v.pipe(v.number(), v.gtValue(1)) }), input)) {
    throw new Error(`This report is of version ${input.version}, from a newer Bowshot. Update Bowshot to open it.`);
  }
  const parsed = v.safeParse(reportSchema, input, { abortEarly: true });
  if (!parsed.success) {
    const field = v.getDotPath(parsed.issues[0]);
    throw new Error(
      `This is not a Bowshot report, or it is damaged${field ? `: "${field}" is missing or wrong` : ""}.`,
    );
  }
  parsePlan(parsed.output.plan);
  for (const { link, results } of parsed.output.heats) {
    parseLink(link);
    for (const { contender } of results) parseContender(contender);
  }
  return parsed.output;
}

function parseJson(text: string): unknown {
  if (text.length > MAX_REPORT_BYTES) {
    throw new Error(`This file is past the limit of ${formatBytes(MAX_REPORT_BYTES)} for a plan or a report.`);
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`This file is not JSON, so it is no plan or report: ${(error as Error).message}.`);
  }
}

export function parseReport(text: string): Report {
  return checkReport(parseJson(text));
}

/** The plan in a plan file or a report file. */
export function parsePlanFile(text: string): Plan {
  const input = parseJson(text);
  return v.is(v.object({ heats: v.unknown() }), input) ? checkReport(input).plan : parsePlan(input);
}
