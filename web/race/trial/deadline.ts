export function overtime(seconds: number): Error {
  return new Error(`It did not finish within ${seconds} s, and was ended. Race fewer rows, or raise trialSeconds.`);
}

/** Settles as `work` does, unless the time runs out or a signal aborts first. It keeps no hold on the value. */
export function within<T>(seconds: number, signals: (AbortSignal | undefined)[], work: () => Promise<T>): Promise<T> {
  const signal = AbortSignal.any(signals.filter((one) => one !== undefined));
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const timer = setTimeout(() => fail(overtime(seconds)), seconds * 1000);
    const onAbort = (): void => fail(signal.reason);
    const release = (): void => {
      clearTimeout(timer);
      signal.removeEventListener("abort", onAbort);
    };
    const fail = (error: unknown): void => {
      release();
      reject(error);
    };
    signal.addEventListener("abort", onAbort);
    work().finally(release).then(resolve, reject);
  });
}
