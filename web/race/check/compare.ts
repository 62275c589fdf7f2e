import type { Loss } from "../../contenders/list.ts";
import { addColumn, type Cells, type Digest, digestOf } from "./digest.ts";
import type { Form } from "./form.ts";

const PROTO = "__proto__";

/** The values that a contender's must equal. */
export interface Expected {
  /** Whose they are, as a message names them: "the table". */
  source: string;
  /** Whether the order of the rows counts. */
  ordered: boolean;
  /** Whether a contender may hold further columns, as when an endpoint ignores a projection. */
  partial: boolean;
  forms: Map<string, Form>;
  digest: Digest;
  /** Only called once digests differ, to find out how. */
  cells(): Promise<Cells>;
}

export interface Comparison {
  checksum: string | null;
  lossyColumns: string[];
  /** A difference that no loss explains, as a sentence. It quotes no value, since reports are shared. */
  fault?: string;
}

export function countFault(rows: number, expected: number, source: string): string | undefined {
  if (rows === expected) return undefined;
  return `It delivered ${rows.toLocaleString("en-US")} rows, and ${source} has ${expected.toLocaleString("en-US")}.`;
}

export async function compare(held: Cells, expected: Expected, losses: readonly Loss[]): Promise<Comparison> {
  const { checksum, columns } = await digestOf([held], expected.forms);
  const order = expected.ordered ? "inOrder" : "anyOrder";
  const differing = [...columns.keys()].filter(
    (name) => columns.get(name)?.[order] !== expected.digest.columns.get(name)?.[order],
  );
  // A library that assigns a row's keys one by one sets its prototype with this one.
  const lost = losses.includes("proto-key") && differing.includes(PROTO) && !held.names.includes(PROTO);
  if (lost) {
    const rest = await compare(held, await without(PROTO, expected), losses);
    return { ...rest, checksum, lossyColumns: rest.fault ? [] : [PROTO, ...rest.lossyColumns] };
  }
  const isEqual = differing.length === 0 && checksum === expected.digest.checksum;
  const fault =
    countFault(held.rows, expected.digest.rows, expected.source) ??
    namesFault(held, expected, differing) ??
    (isEqual ? undefined : valuesFault(held, await expected.cells(), expected, differing, losses));
  return fault ? { checksum, lossyColumns: [], fault } : { checksum, lossyColumns: differing };
}

async function without(name: string, expected: Expected): Promise<Expected> {
  const forms = new Map([...expected.forms].filter(([other]) => other !== name));
  return { ...expected, forms, digest: await digestOf([await expected.cells()], forms) };
}

function namesFault({ names }: Cells, { forms, source, partial }: Expected, differing: string[]): string | undefined {
  const missing = differing.find((name) => !names.includes(name));
  if (missing !== undefined) return `It lacks the column "${missing}", which ${source} has.`;
  const extra = partial ? undefined : names.find((name) => !forms.has(name));
  return extra === undefined ? undefined : `It has a column "${extra}", which ${source} lacks.`;
}

function valuesFault(
  held: Cells,
  exact: Cells,
  { forms, ordered, source }: Expected,
  differing: string[],
  losses: readonly Loss[],
): string | undefined {
  const [heldOrder, exactOrder] = ordered ? [] : [held, exact].map((cells) => pairingOrder(cells, forms, differing));
  const equal = ordered ? [] : [...forms.keys()].filter((name) => !differing.includes(name));
  // Where the order is free, columns that are equal on their own may still be paired up wrongly.
  for (const name of [...differing, ...equal]) {
    const form = forms.get(name) as Form;
    const own = held.forms?.get(name) ?? form;
    const [heldValues, exactValues] = [held.column(name), exact.column(name)];
    for (let row = 0; row < held.rows; row++) {
      const [right, value] = [exactValues[exactOrder?.[row] ?? row], heldValues[heldOrder?.[row] ?? row]];
      if (form.hash(right) === own.hash(value)) continue;
      // A bigint read in the wrong unit can look equal, and that is no loss.
      if (form.hash(right) !== form.hash(value) && form.explains(right, value, losses)) continue;
      if (!differing.includes(name)) return `Its columns hold the values of ${source}, but not in the same rows.`;
      const where = ordered ? `first in row ${(row + 1).toLocaleString("en-US")}` : "in any order of the rows";
      return `Its column "${name}" differs from that of ${source}, ${where}, and its format does not explain that.`;
    }
  }
  return undefined;
}

/** An order that both sides arrive at alike: by the columns that are equal, then roughly by those that differ. */
function pairingOrder(cells: Cells, forms: Map<string, Form>, differing: string[]): Uint32Array {
  const rowHashes = new Int32Array(cells.rows);
  const keys: ArrayLike<number>[] = [rowHashes];
  for (const [name, shared] of forms) {
    const form = cells.forms?.get(name) ?? shared;
    if (differing.includes(name)) keys.push(Array.from(cells.column(name), form.rank));
    else addColumn(name, cells.column(name), form, rowHashes);
  }
  return Uint32Array.from(rowHashes.keys()).sort((a, b) => {
    for (const key of keys) if (key[a] !== key[b]) return (key[a] as number) - (key[b] as number);
    return 0;
  });
}
