import { useEffect, useState } from "preact/hooks";
import { messageOf, type Outcome } from "./attempt.ts";

/** The outcome of asynchronous work for the present inputs, or nothing while that is under way. */
export function useOutcome<Value>(work: () => Promise<Value>, inputs: unknown[]): Outcome<Value> | undefined {
  const [settled, setSettled] = useState<{ inputs: unknown[]; outcome: Outcome<Value> }>();
  useEffect(() => {
    let current = true;
    work()
      .then(
        (value) => ({ value }),
        (error) => ({ problem: messageOf(error) }),
      )
      .then((outcome) => current && setSettled({ inputs, outcome }));
    return () => {
      current = false;
    };
  }, inputs);
  return settled?.inputs.every((input, at) => input === inputs[at]) ? settled.outcome : undefined;
}
