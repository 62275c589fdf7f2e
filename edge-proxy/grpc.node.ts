import { once } from "node:events";
import { type ClientHttp2Stream, constants, type OutgoingHttpHeaders } from "node:http2";
import { addAbortSignal, Readable } from "node:stream";
import { sharedConnection } from "./connection.node.ts";
import { gather } from "./gather.node.ts";
import { fromNodeHeaders } from "./headers.node.ts";
import { overwrite } from "./headers.ts";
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
  const connection = sharedConnection(address, options.ca);

  function open({ method, headers, body, signal }: UpstreamCall): ClientHttp2Stream {
    signal.throwIfAborted();
    const stream = connection.request({
      ":method": "POST",
      ":path": `/arrow.flight.protocol.FlightService/${method}`,
      ...toGrpcHeaders(overwrite(new Headers(headers), held)),
    });
    // Whoever reads the stream meets its error. One that comes between reads must not end the process.
    stream.on("error", () => undefined);
    return addAbortSignal(signal, stream.end(body));
  }

  async function call(request: UpstreamCall): Promise<UpstreamReply> {
    let stream: ClientHttp2Stream | undefined;
    try {
      stream = open(request);
      return await replyOf(stream);
    } catch (error) {
      // A server that is retiring its connection refuses new streams unseen, so it is safe to send this one again.
      if (stream?.rstCode === constants.NGHTTP2_REFUSED_STREAM) return replyOf(open(request));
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
    return {
      headers: isGrpc ? headers : statusOfHttp(Number(record[":status"])),
      body: gather(isGrpc ? stream : Readable.from([])),
      trailers: () => trailers,
    };
  }

  return Object.assign(call, { location: url, close: connection.close });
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
