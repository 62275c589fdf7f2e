/**
 * A response body that takes a chunk only when the client is ready for it. `onCancel` must make a pending read of
 * `chunks` settle: a generator's own `return` would wait behind it.
 */
export function pullStream(chunks: AsyncIterable<Uint8Array>, onCancel: () => void): ReadableStream<Uint8Array> {
  const iterator = chunks[Symbol.asyncIterator]();
  let cancelled = false;
  return new ReadableStream<Uint8Array>(
    {
      async pull(controller): Promise<void> {
        const { done, value } = await iterator.next();
        if (cancelled) return;
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel(): void {
        cancelled = true;
        onCancel();
        iterator.return?.().catch(() => undefined);
      },
    },
    { highWaterMark: 0 },
  );
}
