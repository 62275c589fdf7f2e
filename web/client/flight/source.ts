import type { Field } from "apache-arrow";
import { protocolError } from "./error.ts";
import { decodeSchema, END_OF_STREAM, encapsulate, type IpcMessage, messagesOf } from "./ipc-message.ts";
import type { Operation } from "./operation.ts";
import type { FlightSource } from "./types.ts";

/** Gives a result's messages. It may report the row count that the server promised. */
export type Produce = (operation: Operation, promiseRows: (rows: number) => void) => AsyncIterable<IpcMessage>;

export function flightSource(begin: () => Operation, produce: Produce): FlightSource {
  const source = {
    rowCount: undefined as number | undefined,
    [Symbol.asyncIterator](): AsyncIterator<Uint8Array> {
      let operation: Operation | undefined;
      async function* read(): AsyncGenerator<Uint8Array> {
        operation = begin();
        source.rowCount = undefined;
        try {
          yield* toIpcStream(
            produce(operation, (rows) => {
              source.rowCount = rows;
            }),
            operation.signal,
          );
        } finally {
          operation.end();
        }
      }
      const chunks = read();
      return {
        next: () => chunks.next(),
        // A generator's `return` waits behind a pending `next`, so a silent server would never hear of the cancel.
        return(): Promise<IteratorResult<Uint8Array>> {
          operation?.end();
          return chunks.return(undefined);
        },
      };
    },
  };
  return source;
}

/** Every endpoint repeats the schema, and an IPC stream has it once. */
async function* toIpcStream(messages: AsyncIterable<IpcMessage>, signal: AbortSignal): AsyncGenerator<Uint8Array> {
  let schema: Uint8Array | undefined;
  for await (const { kind, header, body } of messages) {
    signal.throwIfAborted();
    if (kind === "schema" && schema) {
      checkSameSchema(schema, header);
      continue;
    }
    if (kind !== "schema" && !schema) throw protocolError("a batch came before any schema");
    schema ??= header;
    yield encapsulate(header);
    yield* body;
  }
  if (!schema) yield encapsulate((messagesOf()[0] as IpcMessage).header);
  // A reader may transfer the chunks that it is given.
  yield END_OF_STREAM.slice();
}

function checkSameSchema(first: Uint8Array, other: Uint8Array): void {
  if (first.length === other.length && first.every((byte, index) => byte === other[index])) return;
  const [expected, found] = [first, other].map((header) => decodeSchema(header).fields.map(layoutOf).join(", "));
  if (expected !== found) throw protocolError(`its parts have different columns: (${expected}) and (${found})`);
}

/** What decides how a field's bytes are read. Parts may differ in metadata, and in whether they allow nulls. */
function layoutOf({ name, type }: Field): string {
  const dictionary = "id" in type ? ` #${type.id}` : "";
  const children = type.children?.length ? ` {${type.children.map(layoutOf).join(", ")}}` : "";
  const width = "scale" in type ? ` of ${type.bitWidth} bits` : "";
  return `${name}: ${type}${width}${dictionary}${children}`;
}
