import type { IncomingMessage } from "node:http";
import { type Context, Hono } from "hono";
import { routePath } from "hono/route";
import { reasonOf } from "./forward.ts";
import { fromNodeHeaders } from "./headers.node.ts";
import { overwrite, replyHeadersToPass, requestHeadersToPass, without } from "./headers.ts";
import { type HttpRequest, httpClient, type SendHttp } from "./http.node.ts";
import { MAX_REDIRECTS } from "./limits.ts";
import { withoutToken } from "./metadata.ts";
import { pullStream } from "./pull-stream.ts";
import { covers, type RelayEndpoint } from "./relay-list.ts";
import { readRequestBody, TOO_LARGE } from "./request-body.ts";

export interface RelayOptions {
  /** The allow-list. `/NAME/PATH?QUERY` goes to that path and query on the endpoint's host. */
  endpoints: Record<string, RelayEndpoint>;
  /** Certificates to trust, in PEM, in place of the system's. */
  ca?: string | Buffer;
}

interface Hop extends HttpRequest {
  endpoint: RelayEndpoint;
}

const METHODS = ["GET", "HEAD", "POST", "PUT"];
const REDIRECTS = [301, 302, 303, 307, 308];
const NOT_ABOUT_CONTENT = /^(?!(accept|accept-.*|content-type|range|user-agent)$)/;

/** Passes on HTTP endpoints that send no CORS headers, as a Hono app. Bodies pass as they came, still compressed. */
export function createRelay({ endpoints, ca }: RelayOptions): Hono {
  const send = httpClient(ca);
  return new Hono().all("/:name/*", async (context) => {
    const hop = await firstHop(context, endpoints);
    if (hop instanceof Response) return hop;
    try {
      return await follow(hop, endpoints, send);
    } catch (error) {
      return refuse(502, `The relay could not reach ${hop.url.host}: ${reasonOf(error)}.`);
    }
  });
}

async function firstHop(context: Context, endpoints: RelayOptions["endpoints"]): Promise<Hop | Response> {
  const { req } = context;
  const name = req.param("name") ?? "";
  const endpoint = Object.hasOwn(endpoints, name) ? endpoints[name] : undefined;
  if (!endpoint) return refuse(404, `"${name}" is not on the relay's allow-list. Add it with --allow NAME=URL.`);
  if (!METHODS.includes(req.method)) return refuse(405, `The relay passes on only ${METHODS.join(", ")}.`);
  if (/^(cross|same)-site$/.test(req.header("sec-fetch-site") ?? "") && req.header("origin") === undefined) {
    return refuse(403, "The relay does not follow a link from another site.");
  }

  const asked = new URL(req.url);
  const rest = asked.pathname.split("/").slice(routePath(context).split("/").length - 1);
  const url = new URL(endpoint.url);
  if (rest.length > 0) url.pathname = `/${rest.join("/")}`;
  if (rest.length > 0 || asked.search) url.search = asked.search;
  if (!covers(endpoint, url)) {
    return refuse(403, `${url.pathname} is not under the path that the relay's allow-list gives for "${name}".`);
  }

  const hasBody = req.method === "POST" || req.method === "PUT";
  const body = hasBody ? await readRequestBody(req.raw) : undefined;
  if (hasBody && !body) return refuse(413, TOO_LARGE);
  return {
    endpoint,
    url,
    method: req.method,
    headers: requestHeadersToPass(req.raw.headers),
    body,
    signal: req.raw.signal,
  };
}

async function follow(first: Hop, endpoints: RelayOptions["endpoints"], send: SendHttp): Promise<Response> {
  let hop = first;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const reply = await send({ ...hop, headers: overwrite(new Headers(hop.headers), hop.endpoint.headers) });
    const { statusCode: status = 0, headers } = reply;
    if (!REDIRECTS.includes(status) || headers.location === undefined) return toResponse(reply, hop.method);
    reply.destroy();

    const url = new URL(headers.location, hop.url);
    const endpoint = [hop.endpoint, ...Object.values(endpoints)].find((listed) => covers(listed, url));
    if (!endpoint) {
      const target = `${url.protocol}//${url.host}${url.pathname}`;
      return refuse(502, `${hop.url.host} redirects to ${target}, which is not on the relay's allow-list.`);
    }
    const becomesGet = status === 303 ? hop.method !== "HEAD" : status < 303 && hop.method === "POST";
    // The caller's headers were meant for the host that it named.
    const carried = url.origin === hop.url.origin ? hop.headers : without(hop.headers, NOT_ABOUT_CONTENT);
    hop = becomesGet
      ? { ...hop, endpoint, url, method: "GET", headers: without(carried, /^content-/), body: undefined }
      : { ...hop, endpoint, url, headers: carried };
  }
  return refuse(502, `${first.url.host} redirects more often than the relay's limit of ${MAX_REDIRECTS} times.`);
}

function toResponse(reply: IncomingMessage, method: string): Response {
  const status = reply.statusCode ?? 502;
  const headers = withoutToken(replyHeadersToPass(fromNodeHeaders(reply.headers)));
  // An endpoint's HTML must not run as one of our pages.
  headers.set("content-security-policy", "sandbox; default-src 'none'");
  if (method === "HEAD" || [204, 205, 304].includes(status)) {
    reply.resume();
    return new Response(null, { status, headers });
  }
  return new Response(
    pullStream(reply, () => reply.destroy()),
    { status, headers },
  );
}

function refuse(status: number, error: string): Response {
  return Response.json({ error }, { status });
}
