import type { JSX } from "preact";
import { useCallback } from "preact/hooks";
import type { PayloadRequest, PreparedPayload } from "../../../fixtures/origin/protocol.ts";
import { tableLabel } from "../../../fixtures/tables/reference.ts";
import { formatCount } from "../../race/figures.ts";
import { SqlConsole } from "../sql/console.tsx";
import { findOrigin } from "../state/origin.ts";
import { draft } from "../state/plan.ts";

async function fetchTable(request: PayloadRequest): Promise<Response> {
  const { base } = await findOrigin(request.table);
  const headers = { "content-type": "application/json" };
  const reply = await fetch(`${base}origin/prepare`, { method: "POST", headers, body: JSON.stringify(request) });
  const prepared: PreparedPayload & { error?: string } = await reply.json();
  if (!reply.ok) throw new Error(prepared.error);
  return fetch(base + prepared.path);
}

export function SqlTab(): JSX.Element {
  const { table, rows: counts, batchRows, rowGroupRows } = draft.value;
  const rows = Math.max(0, ...counts);
  const source = useCallback(
    () => fetchTable({ table, rows, format: "arrow", batchRows, rowGroupRows }),
    [table, rows, batchRows, rowGroupRows],
  );
  if (rows === 0) return <p>Choose a number of rows in the plan, and they can be queried here.</p>;
  return <SqlConsole source={source} name={`${formatCount(rows)} rows of ${tableLabel(table)}`} />;
}
