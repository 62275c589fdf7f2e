import type { Plan } from "../../race/plan.ts";

/** The code with which one library meets the recipe's need. */
export interface Reader {
  packages: string[];
  /** Imports, and what runs once. */
  head: string[];
  /** Statements that lead up to `result`. */
  steps: string;
  /** An expression for what the need asks. For `sql`, one for the table as an uncompressed IPC stream. */
  result: string;
  /** For `sql`, in place of `result`: an expression for the batches as they arrive. */
  batches?: string;
}

export type ByNeed = Record<Plan["need"], string>;
