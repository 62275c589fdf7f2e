import type { Schema } from "apache-arrow";
import { type Download, readFlight } from "./endpoints.ts";
import { askFlightInfo, descriptorMessage, toFlight } from "./flight-info.ts";
import { type IpcMessage, messagesOf, optionalSchema } from "./ipc-message.ts";
import { CLOSE_TIMEOUT_MS } from "./limits.ts";
import { decode, encode, pack, unpack } from "./messages.ts";
import { beginOperation, during, type Operation, unlessAborted } from "./operation.ts";
import { parameterTable } from "./parameters.ts";
import { join } from "./pieces.ts";
import { ActionSchema, FlightDataSchema, PutResultSchema, ResultSchema } from "./proto/flight_pb.ts";
import {
  ActionClosePreparedStatementRequestSchema,
  ActionCreatePreparedStatementRequestSchema,
  ActionCreatePreparedStatementResultSchema,
  CommandPreparedStatementQuerySchema,
  DoPutPreparedStatementResultSchema,
} from "./proto/flight_sql_pb.ts";
import { allReplies, onlyReply, type Session } from "./session.ts";
import type { SqlParameters } from "./types.ts";

export interface Statement {
  schemas(): { schema: Schema | undefined; parameterSchema: Schema | undefined };
  run(download: Download, params: SqlParameters | undefined): AsyncGenerator<IpcMessage>;
  close(): Promise<void>;
}

export async function prepare(session: Session, query: string, preparing: Operation): Promise<Statement> {
  const body = pack(ActionCreatePreparedStatementRequestSchema, { query });
  const messages = [encode(ActionSchema, { type: "CreatePreparedStatement", body })];
  const result = decode(ResultSchema, await onlyReply(session({ method: "DoAction", messages }, preparing)));
  const created = unpack(ActionCreatePreparedStatementResultSchema, result.body);
  let handle = created.preparedStatementHandle;
  let isBound = false;
  let closing: Promise<void> | undefined;
  // The server keeps one set of parameters for a handle, and may not run the query until DoGet.
  let lastRun: Promise<unknown> = Promise.resolve();

  async function* run(download: Download, params: SqlParameters = []): AsyncGenerator<IpcMessage> {
    const { operation } = download;
    const table = parameterTable(params, optionalSchema(created.parameterSchema));
    const earlier = lastRun;
    // An operation's signal fires when it ends, however it ends.
    const ended = unlessAborted(new Promise(() => undefined), operation.signal).catch(() => undefined);
    lastRun = earlier.then(() => ended);
    await unlessAborted(earlier, operation.signal);
    if (closing) throw new Error("The prepared statement is closed. Prepare it again.");
    if (table.numCols > 0) {
      isBound = true;
      handle = await bind(download, handle, messagesOf(table));
    } else if (isBound) {
      throw new TypeError("The statement ran with parameters before, and would reuse them. Give them again.");
    }
    const info = await askFlightInfo(session, { command: commandOf(handle) }, operation);
    yield* readFlight(download, toFlight(info.schema.length > 0 ? info : { ...info, schema: created.datasetSchema }));
  }

  /** It has a deadline of its own, because a statement is closed after a cancel too. */
  function close(): Promise<void> {
    const { fetch, headers } = preparing;
    closing ??= during(beginOperation({ fetch, headers, timeoutMs: CLOSE_TIMEOUT_MS }), async (operation) => {
      const request = pack(ActionClosePreparedStatementRequestSchema, { preparedStatementHandle: handle });
      const action = encode(ActionSchema, { type: "ClosePreparedStatement", body: request });
      await allReplies(session({ method: "DoAction", messages: [action] }, operation));
    });
    return closing;
  }

  return {
    schemas: () => ({
      schema: optionalSchema(created.datasetSchema),
      parameterSchema: optionalSchema(created.parameterSchema),
    }),
    run,
    close,
  };
}

export async function* runOnce(download: Download, query: string, params: SqlParameters): AsyncGenerator<IpcMessage> {
  const statement = await prepare(download.session, query, download.operation);
  try {
    yield* statement.run(download, params);
  } finally {
    // A failure to close must not spoil a whole result, or hide the error that came first.
    await unlessAborted(statement.close(), download.operation.signal).catch(() => undefined);
  }
}

function commandOf(handle: Uint8Array): Uint8Array {
  return pack(CommandPreparedStatementQuerySchema, { preparedStatementHandle: handle });
}

/** Returns the handle to go on with: a stateless server gives a new one, which holds the parameters. */
async function bind({ session, operation }: Download, handle: Uint8Array, ipc: IpcMessage[]): Promise<Uint8Array> {
  const descriptor = descriptorMessage({ command: commandOf(handle) });
  const messages = ipc.map(({ header, body }, index) =>
    encode(FlightDataSchema, {
      flightDescriptor: index === 0 ? descriptor : undefined,
      dataHeader: header,
      dataBody: join(body),
    }),
  );
  const [reply] = await allReplies(session({ method: "DoPut", messages }, operation));
  const result = reply && unpack(DoPutPreparedStatementResultSchema, decode(PutResultSchema, reply).appMetadata);
  return result?.preparedStatementHandle?.length ? result.preparedStatementHandle : handle;
}
