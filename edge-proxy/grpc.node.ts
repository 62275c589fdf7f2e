import { once } from "node:events";
import { type ClientHttp2Stream, constants, type OutgoingHttpHeaders } from "node:http2";
import { addAbortSignal } from "node:stream";
import { Http2SessionManager } from "@connectrpc/connect-node";
import { fromNodeHeaders } from "./headers.node.ts";
import { overwrite } from "./headers.ts";
import { CONNECT_TIMEOUT_MS, IDLE_CONNECTION_MS, STREAM_WINDOW_BYTES } from "./limits.ts";
import { parseGrpcAddress } from "./location.ts";
import { isCredential, withoutToken } from "./metadata.ts";
import {
  INTERNAL,
  PERMISSION_DENIED,
  statusHeaders,
  UNAUTHENTICATED,
  UNAVAILABLE,
  UNIMPLEMENTED,
  UNKNOWN,
} from "./status.ts";
import type { Upstream, UpstreamCall, UpstreamReply } from "./upstream.ts";

export interface GrpcUpstreamOptions {
  /** Certificates to trust, in PEM, in place of the system's. */
  ca?: string | Buffer;
  /** Sent with every call, over the caller's own. */
  headers?: HeadersInit;
}

/** gRPC servers hang up on a client that pings more often than every five minutes. */
const PING_INTERVAL_MS = 6 * 60_000;
/** Streams have their own windows, so the connection's need not hold anything back. */
const CONNECTION_WINDOW_BYTES = 2 ** 30;
const CHECK_PROTOCOL = "Check that it speaks gRPC, and whether it wants TLS (grpc+tls://) or not (grpc://)";

/** A Flight server at `grpc://HOST:PORT` or `grpc+tls://HOST:PORT`. Its calls share a connection, opened on demand. */
export function grpcUpstream(url: string, options: GrpcUpstreamOptions = {}): Upstream & { close(): void } {
  const address = parseGrpcAddress(url);
  if (!address) {
    const shown = url.replace(/\/\/.*@/, "//…@").replace(/\?.*/, "?…");
    throw new Error(`${shown} is not a Flight server's address. Write grpc://HOST:PORT or grpc+tls://HOST:PORT.`);
  }
  const held = new Headers(options.headers);
  const hideToken = [...held.keys()].some(isCredential) ? withoutToken : (headers: Headers): Headers => headers;
  const sessions = new Http2SessionManager(
    `${address.tls ? "https" : "http"}://${address.host}:${address.port}`,
    { pingIntervalMs: PING_INTERVAL_MS, idleConnectionTimeoutMs: IDLE_CONNECTION_MS },
    {
      ca: options.ca,
      // In megabytes. At Node's default of 10, a few large requests at once would make it refuse replies.
      maxSessionMemory: 1024,
      settings: { enablePush: false, initialWindowSize: STREAM_WINDOW_BYTES, maxFrameSize: 2 ** 20 },
    },
  );

  async function open({ method, headers, body, signal }: UpstreamCall): Promise<ClientHttp2Stream> {
    signal.throwIfAborted();
    const giveUp = setTimeout(() => {
      if (sessions.state() === "connecting") sessions.abort(new Error(`no connection in ${CONNECT_TIMEOUT_MS} ms`));
    }, CONNECT_TIMEOUT_MS);
    const path = `/arrow.flight.protocol.FlightService/${method}`;
    const outgoing = toGrpcHeaders(overwrite(new Headers(headers), held));
    const stream = await sessions.request("POST", path, outgoing, {}).finally(() => clearTimeout(giveUp));
    // Whoever reads the stream meets its error. One that comes between reads must not end the process.
    stream.on("error", () => undefined);
    stream.session?.setLocalWindowSize(CONNECTION_WINDOW_BYTES);
    return addAbortSignal(signal, stream.end(body));
  }

  async function call(request: UpstreamCall): Promise<UpstreamReply> {
    let stream: ClientHttp2Stream | undefined;
    try {
      stream = await open(request);
      return await replyOf(stream);
    } catch (error) {
      // A server that is retiring its connection refuses new streams unseen, so it is safe to send this one again.
      if (stream?.rstCode === constants.NGHTTP2_REFUSED_STREAM) return replyOf(await open(request));
      throw explained(error);
    }
  }

  async function replyOf(stream: ClientHttp2Stream): Promise<UpstreamReply> {
    let trailers = new Headers();
    stream.once("trailers", (record) => {
      trailers = hideToken(fromNodeHeaders(record));
    });
    const [record] = await Promise.race([once(stream, "response"), once(stream, "close")]);
    if (!record) throw new Error(`it closed the connection without a reply. ${CHECK_PROTOCOL}`);
    const headers = hideToken(fromNodeHeaders(record));
    const isGrpc = headers.has("grpc-status") || headers.get("content-type")?.startsWith("application/grpc");
    if (!isGrpc) stream.destroy();

    async function* body(): AsyncGenerator<Uint8Array> {
      if (!isGrpc) return;
      for await (const chunk of stream) {
        sessions.notifyResponseByteRead(stream);
        yield chunk;
      }
    }
    return {
      headers: isGrpc ? headers : statusOfHttp(Number(record[":status"])),
      body: body(),
      trailers: () => trailers,
    };
  }

  return Object.assign(call, { location: url, close: (): void => sessions.abort() });
}

/** What a server of another protocol causes reads as nonsense, such as "wrong version number". */
function explained(error: unknown): unknown {
  const { code, cause } = error as { code?: unknown; cause?: unknown };
  if (/^(ERR_HTTP2_ERROR|ERR_SSL_.*|ECONNRESET|EPIPE)$/.test(String(code))) {
    return new Error(`the connection failed (${code}). ${CHECK_PROTOCOL}`);
  }
  return cause ? explained(cause) : error;
}

function toGrpcHeaders(metadata: Headers): OutgoingHttpHeaders {
  // `Headers` joins repeated values with commas, which Go's servers cannot read as base64.
  const entries = [...metadata].map(([name, value]) => [name, name.endsWith("-bin") ? value.split(/, */) : value]);
  return {
    ...Object.fromEntries(entries),
    "content-type": "application/grpc",
    te: "trailers",
    "grpc-accept-encoding": "identity",
    "user-agent": "bowshot-bridge",
  };
}

/** gRPC's own table for a reply that some HTTP server gave in the gRPC server's place. */
function statusOfHttp(status: number): Headers {
  const codes: Record<number, number> = {
    400: INTERNAL,
    401: UNAUTHENTICATED,
    403: PERMISSION_DENIED,
    404: UNIMPLEMENTED,
  };
  const code = codes[status] ?? ([429, 502, 503, 504].includes(status) ? UNAVAILABLE : UNKNOWN);
  return statusHeaders(code, `The upstream answered with HTTP ${status}, not with gRPC.`);
}
