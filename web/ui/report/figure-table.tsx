import type { JSX } from "preact";
import type { FigureTable } from "../charts/chart.ts";

/** A region that scrolls sideways must be reachable by keyboard. */
export const SCROLLING = { class: "scroll", tabIndex: 0 };

export function Figures({ label, table }: { label: string; table: FigureTable }): JSX.Element {
  const align = (column: number): string | undefined =>
    column === 0 || table.textColumns?.includes(column) ? undefined : "number";
  return (
    <div {...SCROLLING}>
      <table class="figures">
        <caption class="visually-hidden">{label}</caption>
        <thead>
          <tr>
            {table.head.map((text, column) => (
              <th key={column} scope="col" class={align(column)}>
                {text}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {table.rows.map(([name, ...cells], row) => (
            <tr key={row}>
              <th scope="row">{name}</th>
              {cells.map((text, column) => (
                <td key={column} class={align(column + 1)}>
                  {text}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
