import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { parsePlan } from "../../race/plan.ts";
import { draft, editDraft } from "../state/plan.ts";
import { Field, TextField, Tick } from "./field.tsx";

const DEFAULTS = parsePlan({});
const NUMBERS = [
  { field: "runs", label: "Rounds" },
  { field: "panels", label: "Dashboard panels" },
  { field: "heatSeconds", label: "Seconds a heat" },
  { field: "trialSeconds", label: "Seconds a trial" },
  { field: "batchRows", label: "Rows a batch" },
  { field: "rowGroupRows", label: "Rows a row group" },
] as const;

export function MoreSettings(): JSX.Element {
  const plan = draft.value;
  const changed = [
    ...NUMBERS.filter(({ field }) => plan[field] !== DEFAULTS[field]).map(({ label }) => label),
    ...(plan.columns ? ["Columns"] : []),
    ...(plan.memory ? ["Memory"] : []),
  ];
  return (
    <details>
      <summary>More settings{changed.length > 0 && `: ${changed.join(", ").toLowerCase()}`}</summary>
      <div class="stack">
        <div class="pair">
          {NUMBERS.map(({ field, label }) => (
            <Field key={field} label={label}>
              {(control) => (
                <input
                  {...control}
                  type="number"
                  min={1}
                  placeholder={String(DEFAULTS[field] ?? "until decided")}
                  value={plan[field] ?? ""}
                  onChange={({ currentTarget: { value } }) =>
                    editDraft({ [field]: value === "" ? DEFAULTS[field] : Number(value) })
                  }
                />
              )}
            </Field>
          ))}
        </div>
        <p class="hint">
          Without a number of rounds, a heat goes on until it is decided or its seconds are spent. Panels all load at
          once, in every trial.
        </p>
        <ColumnsField />
        <Tick checked={plan.memory} onChange={(memory) => editDraft({ memory })}>
          Measure the memory that each result holds <span class="hint">(slow, and not in every browser)</span>
        </Tick>
      </div>
    </details>
  );
}

function ColumnsField(): JSX.Element {
  const { columns } = draft.value;
  // The text is kept as typed, blank lines and all, for as long as it is what the draft's columns came from.
  const [typed, setTyped] = useState({ columns, text: columns?.join("\n") });
  return (
    <TextField
      label="Only these columns"
      hint="One name a line. Parquet fetches them by range requests."
      placeholder="every column"
      lines={2}
      value={typed.columns === columns ? typed.text : columns?.join("\n")}
      onInput={(text) => {
        const names = text.split("\n").filter((name) => name.trim() !== "");
        const next = names.length > 0 ? names : undefined;
        setTyped({ columns: next, text });
        editDraft({ columns: next });
      }}
    />
  );
}
