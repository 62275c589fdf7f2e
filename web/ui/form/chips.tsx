import type { JSX } from "preact";
import { useId, useState } from "preact/hooks";
import { attempt } from "../attempt.ts";

interface ChipsProps<Value> {
  legend: string;
  hint: string;
  /** Offered whether or not they are chosen. */
  usual: Value[];
  chosen: Value[];
  label(value: Value): string;
  order(a: Value, b: Value): number;
  /** Reads what was typed into the last field, or throws a sentence. */
  parse(text: string): Value;
  other: { label: string; placeholder: string };
  onChange(chosen: Value[]): void;
}

/** Any number of values: the usual ones to tick, and a field for another. */
export function Chips<Value>(props: ChipsProps<Value>): JSX.Element {
  const { legend, hint, usual, chosen, label, order, parse, other, onChange } = props;
  const [problem, setProblem] = useState<string>();
  const noteId = useId();
  const choose = (values: Value[]): void => onChange([...new Set(values)].sort(order));
  const add = (input: HTMLInputElement): void => {
    const typed = input.value.trim() === "" ? undefined : attempt(() => parse(input.value));
    setProblem(typed?.problem);
    if (typed?.value === undefined) return;
    choose([...chosen, typed.value]);
    input.value = "";
  };
  return (
    <fieldset class="field" aria-describedby={noteId}>
      <legend>{legend}</legend>
      <div class="chips">
        {[...new Set([...usual, ...chosen])].sort(order).map((value) => (
          <label key={value} class="chip">
            <input
              type="checkbox"
              checked={chosen.includes(value)}
              onChange={({ currentTarget: { checked } }) =>
                choose(checked ? [...chosen, value] : chosen.filter((kept) => kept !== value))
              }
            />
            {label(value)}
          </label>
        ))}
        <input
          type="text"
          aria-label={other.label}
          aria-invalid={problem !== undefined}
          placeholder={other.placeholder}
          size={other.placeholder.length}
          onChange={({ currentTarget }) => add(currentTarget)}
          onKeyDown={(event) => {
            if (event.key !== "Enter") return;
            // Enter adds the value here, and must not also start the race.
            event.preventDefault();
            add(event.currentTarget);
          }}
        />
      </div>
      <p id={noteId} class={problem ? "notice error" : "hint"} role={problem ? "alert" : undefined}>
        {problem ?? hint}
      </p>
    </fieldset>
  );
}
