/** The body of one request to the bridge or the relay. Go's gRPC servers refuse more than this too. */
export const MAX_REQUEST_BYTES = 4 * 2 ** 20;
/** Calls that one client may have open on the bridge at once. */
export const MAX_STREAMS_PER_CLIENT = 256;
/** Redirects that the relay follows for one request. */
export const MAX_REDIRECTS = 5;
/** How long an upstream has to accept a connection. */
export const CONNECT_TIMEOUT_MS = 10_000;
/** How long a connection to an upstream is kept without a call. */
export const IDLE_CONNECTION_MS = 60_000;
/**
 * What a Flight server may send ahead of the client, on one stream. It bounds both the bridge's memory for a slow
 * reader and a stream's speed: Node's default of 64 kB allows under 2 MB/s over a 20 ms round trip.
 */
export const STREAM_WINDOW_BYTES = 8 * 2 ** 20;
