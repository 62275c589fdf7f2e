import { create, toBinary } from "@bufbuild/protobuf";
import { base64Encode } from "@bufbuild/protobuf/wire";
import { hasCode } from "./error.ts";
import { decode, encode } from "./messages.ts";
import { type Operation, unlessAborted } from "./operation.ts";
import type { Pieces } from "./pieces.ts";
import { BasicAuthSchema, HandshakeRequestSchema, HandshakeResponseSchema } from "./proto/flight_pb.ts";
import type { FlightClientOptions } from "./types.ts";

/** Headers that say who is calling. */
export type Proof = Record<string, string>;

/** Gives the proof for a call. With `refused`, it gives a fresh one in place of that. */
export type Authenticate = (operation: Operation, refused?: Proof) => Promise<Proof>;

export type Handshake = (
  request: { message: Uint8Array; proof: Proof; onMetadata(metadata: Headers): void },
  operation: Operation,
) => AsyncIterable<Pieces>;

export function withToken(token: NonNullable<FlightClientOptions["token"]>): Authenticate {
  const ask = async (refresh: boolean): Promise<Proof> => {
    const value = typeof token === "string" ? token : await token({ refresh });
    // `Headers` would quote the token in its own error.
    if (typeof value !== "string" || !/^[ -~]+$/.test(value.trim())) {
      throw new TypeError("The token must be one line of ASCII text.");
    }
    return { authorization: `Bearer ${value.trim().replace(/^bearer +/i, "")}` };
  };
  // Calls that began before a refresh share it, because a refresh token may be good for only one.
  let latest: { proof?: Promise<Proof> } = {};
  const epochs = new WeakMap<Proof, typeof latest>();
  return async (operation, refused) => {
    const epoch = (refused && epochs.get(refused)) ?? latest;
    if (refused) {
      epoch.proof ??= ask(true).finally(() => {
        latest = {};
      });
    }
    const proof = await unlessAborted(epoch.proof ?? ask(false), operation.signal);
    epochs.set(proof, epoch);
    return proof;
  };
}

export function withCredentials(credentials: { username: string; password: string }, send: Handshake): Authenticate {
  let login: { signal: AbortSignal; pending: Promise<Proof>; proof?: Proof } | undefined;

  return async function authenticate(operation: Operation, refused?: Proof): Promise<Proof> {
    if (refused && login?.proof === refused) login = undefined;
    login ??= { signal: operation.signal, pending: logIn(credentials, send, operation) };
    const attempt = login;
    try {
      attempt.proof = await unlessAborted(attempt.pending, operation.signal);
      return attempt.proof;
    } catch (error) {
      const isOwn = attempt.signal === operation.signal;
      if (login === attempt && (isOwn || !operation.signal.aborted)) login = undefined;
      // The handshake ran under another call, and that call was cancelled. This one was not.
      if (!isOwn && error === attempt.signal.reason && !operation.signal.aborted) return authenticate(operation);
      throw error;
    }
  };
}

/** Servers read the credentials from the header or from the payload, and answer in the same way. */
async function logIn(
  { username, password }: { username: string; password: string },
  send: Handshake,
  operation: Operation,
): Promise<Proof> {
  const basic = { authorization: `Basic ${base64Encode(new TextEncoder().encode(`${username}:${password}`))}` };
  const payload = toBinary(BasicAuthSchema, create(BasicAuthSchema, { username, password }));
  let fromHeader: Proof | undefined;
  let fromPayload: Proof | undefined;
  const onMetadata = (metadata: Headers): void => {
    const authorization = metadata.get("authorization");
    if (authorization) fromHeader = { authorization };
  };
  try {
    const message = encode(HandshakeRequestSchema, { payload });
    for await (const reply of send({ message, proof: basic, onMetadata }, operation)) {
      const token = decode(HandshakeResponseSchema, reply).payload;
      if (token.length > 0) fromPayload = { "auth-token-bin": base64Encode(token) };
    }
  } catch (error) {
    if (!hasCode(error, "unimplemented")) throw error;
  }
  // A server that gives no token checks the credentials on every call.
  return fromHeader ?? fromPayload ?? basic;
}
