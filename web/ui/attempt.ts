export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export type Outcome<Value> = { value: Value; problem?: undefined } | { value?: undefined; problem: string };

/** Turns the sentence that a check throws into something to show. */
export function attempt<Value>(work: () => Value): Outcome<Value> {
  try {
    return { value: work() };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}
