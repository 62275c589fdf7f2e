import { type ClientHttp2Session, type ClientHttp2Stream, connect, type OutgoingHttpHeaders } from "node:http2";
import { CONNECT_TIMEOUT_MS, IDLE_CONNECTION_MS, STREAM_WINDOW_BYTES } from "./limits.ts";
import type { GrpcAddress } from "./location.ts";

/** Streams have their own windows, so the connection's need not hold anything back. */
const CONNECTION_WINDOW_BYTES = 2 ** 30;
/** TCP's probes find a server that vanished. HTTP/2's pings would too, but gRPC servers hang up on frequent ones. */
const KEEP_ALIVE_MS = 30_000;
/** Servers take many resets on one connection for an attack, and fail all its streams: nghttp2 does at 1,000. */
const RESETS_PER_CONNECTION = 500;

interface Connection {
  session: ClientHttp2Session;
  request(headers: OutgoingHttpHeaders): ClientHttp2Stream;
}

/**
 * One HTTP/2 connection for all calls, replaced when it fails, idles or is retired by the server.
 * connect-node's session manager does this too, but a GOAWAY can make it end the process.
 */
export function sharedConnection(
  address: GrpcAddress,
  ca: string | Buffer | undefined,
): Pick<Connection, "request"> & { close(): void } {
  const sessions = new Set<ClientHttp2Session>();
  let current: Connection | undefined;
  return {
    request(headers) {
      if (!current || current.session.closed || current.session.destroyed) {
        current = open(address, ca);
        const { session } = current;
        sessions.add(session.once("close", () => sessions.delete(session)));
      }
      return current.request(headers);
    },
    close() {
      for (const session of sessions) session.destroy();
    },
  };
}

function open({ tls, host, port }: GrpcAddress, ca: string | Buffer | undefined): Connection {
  const session = connect(`${tls ? "https" : "http"}://${host}:${port}`, {
    ca,
    // In megabytes. At Node's default of 10, a few large requests at once would make it refuse replies.
    maxSessionMemory: 1024,
    settings: { enablePush: false, initialWindowSize: STREAM_WINDOW_BYTES, maxFrameSize: 2 ** 20 },
  });
  // Each of its streams gets the error too.
  session.on("error", () => undefined);
  const giveUp = setTimeout(
    () => session.destroy(new Error(`it did not answer within the limit of ${CONNECT_TIMEOUT_MS / 1000} s`)),
    CONNECT_TIMEOUT_MS,
  );
  session.once("remoteSettings", () => clearTimeout(giveUp));
  session.once("connect", (_, socket) => {
    if (session.destroyed) return;
    socket.setKeepAlive(true, KEEP_ALIVE_MS);
    session.setLocalWindowSize(CONNECTION_WINDOW_BYTES);
  });

  let streams = 0;
  let resets = 0;
  const idle = setTimeout(() => streams === 0 && session.close(), IDLE_CONNECTION_MS).unref();
  session.once("close", () => {
    clearTimeout(giveUp);
    clearTimeout(idle);
  });
  return {
    session,
    request(headers) {
      const stream = session.request(headers);
      if (streams++ === 0) session.ref();
      return stream.once("close", () => {
        if (stream.rstCode && ++resets === RESETS_PER_CONNECTION) session.close();
        if (--streams > 0 || session.destroyed) return;
        // An unused connection does not keep the process alive.
        session.unref();
        idle.refresh();
      });
    },
  };
}
