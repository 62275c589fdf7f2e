import { encodeTrailers, FrameTracker } from "./frames.ts";
import { replyMetadata, replyTrailers, withoutToken } from "./metadata.ts";
import { pullStream } from "./pull-stream.ts";
import { GRPC_WEB, statusHeaders, UNAVAILABLE } from "./status.ts";
import type { Upstream, UpstreamCall, UpstreamReply } from "./upstream.ts";

export interface Forwarding {
  name: string;
  upstream: Upstream;
  call: Omit<UpstreamCall, "signal">;
  /** Whether the call carries credentials that the caller does not hold. */
  holdsCredentials: boolean;
  /** Aborted when the call is over, whichever side ends it. */
  lifetime: AbortController;
}

/** Makes one gRPC call, and answers in gRPC-web. */
export async function forward(forwarding: Forwarding): Promise<Response> {
  const { name, upstream, call, holdsCredentials, lifetime } = forwarding;
  let reply: UpstreamReply;
  try {
    reply = await upstream({ ...call, signal: lifetime.signal });
  } catch (error) {
    lifetime.abort();
    const status = statusHeaders(UNAVAILABLE, `The bridge could not reach "${name}": ${reasonOf(error)}.`);
    return new Response(encodeTrailers(status), { headers: { "content-type": GRPC_WEB } });
  }
  const headers = replyMetadata(holdsCredentials ? withoutToken(reply.headers) : reply.headers);
  headers.set("content-type", GRPC_WEB);
  const body = pullStream(framesOf(reply, forwarding), () => lifetime.abort());
  return new Response(body, { headers });
}

async function* framesOf(
  reply: UpstreamReply,
  { name, holdsCredentials, lifetime }: Forwarding,
): AsyncGenerator<Uint8Array> {
  const frames = new FrameTracker();
  let trailers: Headers;
  let isTrailersOnly = reply.headers.has("grpc-status");
  try {
    for await (const chunk of reply.body) {
      if (chunk.length === 0) continue;
      frames.advance(chunk);
      isTrailersOnly = false;
      yield chunk;
    }
    trailers = isTrailersOnly ? reply.headers : reply.trailers();
    if (!trailers.has("grpc-status")) throw new Error("it ended without a status");
  } catch (error) {
    trailers = statusHeaders(UNAVAILABLE, `The stream from "${name}" broke: ${reasonOf(error)}.`);
  } finally {
    lifetime.abort();
  }
  // Inside a frame, trailers would be read as the rest of its data. The cut frame is itself an error to any client.
  if (frames.isBetweenFrames) yield encodeTrailers(replyTrailers(holdsCredentials ? withoutToken(trailers) : trailers));
}

export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // A host of several addresses fails with an error for each, and no message of its own.
  if (error instanceof AggregateError) return reasonOf(error.errors[0]);
  return error.cause instanceof Error ? reasonOf(error.cause) : error.message.trim().replace(/\.$/, "");
}
