import type { Loss } from "../../contenders/list.ts";
import { hashAny, NULL_HASH } from "./hash.ts";

/** The canonical form of one column type. Its functions take any contender's natural values. */
export interface Form {
  /** Equal for equal values, however they are written. */
  hash(value: unknown): number;
  /** Whether `held` is `exact`, or what one of these losses makes of it. Both are of this type. */
  explains(exact: unknown, held: unknown, losses: readonly Loss[]): boolean;
  /** A number that no loss changes by much, to sort rows by where their order is free. */
  rank(value: unknown): number;
}

interface Parts extends Partial<Pick<Form, "explains" | "rank">> {
  /** Never given a null. Nothing for a value that the type cannot hold. */
  hash(value: unknown): number | undefined;
}

/** Completes a form with what all share: nulls, and values of the wrong kind, which equal no right one. */
export function form(parts: Parts): Form {
  const hash = (value: unknown): number =>
    value === null || value === undefined ? NULL_HASH : (parts.hash(value) ?? ~hashAny(value));
  return {
    hash,
    explains: (exact, held, losses) =>
      hash(exact) === hash(held) || (exact !== null && (parts.explains?.(exact, held, losses) ?? false)),
    rank(value) {
      const rank = value === null || value === undefined ? 0 : (parts.rank ?? hash)(value);
      return Number.isFinite(rank) ? rank : 0;
    },
  };
}

export const ANY_FORM = form({ hash: hashAny });
