import { base64Encode } from "@bufbuild/protobuf/wire";
import { type Authenticate, type Proof, withCredentials, withToken } from "./authentication.ts";
import { CookieJar } from "./cookies.ts";
import { hasCode, protocolError } from "./error.ts";
import { callGrpcWeb } from "./grpc-web.ts";
import { toBytes } from "./messages.ts";
import type { Operation } from "./operation.ts";
import type { Pieces } from "./pieces.ts";
import { FlightService } from "./proto/flight_pb.ts";
import type { FlightClientOptions } from "./types.ts";

export interface Call {
  method: "Handshake" | "ListFlights" | "GetFlightInfo" | "GetSchema" | "DoGet" | "DoPut" | "DoAction";
  messages: Uint8Array[];
  /** Another server than the client's own, which the bridge must allow. */
  location?: string;
  /** Whether each message may take the memory of the one before. */
  borrowed?: boolean;
  onMetadata?(metadata: Headers): void;
}

/** Makes a call as one client, with its credentials and cookies, and yields the reply's messages. */
export type Session = (call: Call, operation: Operation) => AsyncGenerator<Pieces>;

export function createSession(address: string, { credentials, token }: FlightClientOptions): Session {
  if (credentials && token !== undefined) throw new TypeError("Give either credentials or a token, not both.");
  const jar = new CookieJar();

  function send(call: Call, proof: Proof, operation: Operation): AsyncGenerator<Pieces> {
    const headers = new Headers(operation.headers);
    for (const [name, value] of Object.entries(proof)) headers.set(name, value);
    jar.addTo(headers);
    const detour = call.location === undefined ? "" : `/at/${base64Encode(toBytes(call.location), "url")}`;
    const url = `${address}${detour}/${FlightService.typeName}/${call.method}`;
    const onMetadata = (metadata: Headers): void => {
      // A location is shown the session that its ticket belongs to, but may not replace it.
      if (call.location === undefined) jar.store(metadata);
      call.onMetadata?.(metadata);
    };
    return callGrpcWeb(
      { url, messages: call.messages, headers, borrowed: call.borrowed ?? false, onMetadata },
      operation,
    );
  }

  let authenticate: Authenticate | undefined;
  if (token !== undefined) authenticate = withToken(token);
  if (credentials) {
    authenticate = withCredentials(credentials, ({ message, proof, onMetadata }, operation) =>
      send({ method: "Handshake", messages: [message], onMetadata }, proof, operation),
    );
  }
  const canRefresh = credentials !== undefined || typeof token === "function";

  return async function* (call, operation): AsyncGenerator<Pieces> {
    const proof = (await authenticate?.(operation)) ?? {};
    let hasBegun = false;
    try {
      for await (const message of send(call, proof, operation)) {
        hasBegun = true;
        yield message;
      }
    } catch (error) {
      if (!authenticate || !canRefresh || hasBegun || !hasCode(error, "unauthenticated")) throw error;
      yield* send(call, await authenticate(operation, proof), operation);
    }
  };
}

export async function allReplies(replies: AsyncIterable<Pieces>): Promise<Pieces[]> {
  const all: Pieces[] = [];
  for await (const reply of replies) all.push(reply);
  return all;
}

export async function onlyReply(replies: AsyncIterable<Pieces>): Promise<Pieces> {
  const all = await allReplies(replies);
  if (all.length !== 1) throw protocolError(`it has ${all.length} messages where one belongs`);
  return all[0] as Pieces;
}
