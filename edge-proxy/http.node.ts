import { once } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { CONNECT_TIMEOUT_MS, IDLE_CONNECTION_MS } from "./limits.ts";

export interface HttpRequest {
  url: URL;
  method: string;
  headers: Headers;
  body: Uint8Array | undefined;
  signal: AbortSignal;
}

export type SendHttp = (request: HttpRequest) => Promise<IncomingMessage>;

/** `fetch` would undo the content coding, and the race counts bytes as they were sent. */
export function httpClient(ca: string | Buffer | undefined): SendHttp {
  // Node's own agents drop a connection after five seconds, so a trial would often pay for a new one.
  const pool = { keepAlive: true, timeout: IDLE_CONNECTION_MS };
  const plain = { open: http.request, agent: new http.Agent(pool) };
  const secure = { open: https.request, agent: new https.Agent({ ...pool, ca }) };

  async function send(outgoing: HttpRequest, mayRepeat: boolean): Promise<IncomingMessage> {
    const { url, method, headers, body, signal } = outgoing;
    const { open, agent } = url.protocol === "https:" ? secure : plain;
    const request = open(url, { agent, method, headers: Object.fromEntries(headers), signal });
    const giveUp = setTimeout(() => {
      if (!request.socket?.connecting) return;
      request.destroy(new Error(`it did not answer within the limit of ${CONNECT_TIMEOUT_MS / 1000} s`));
    }, CONNECT_TIMEOUT_MS);
    // After the reply has begun, its reader meets the error.
    request.on("error", () => undefined).end(body);
    try {
      return (await once(request, "response"))[0];
    } catch (error) {
      // A server may close an idle connection just as it is used again. Browsers, too, then repeat the request.
      const wasStale = request.reusedSocket && (error as NodeJS.ErrnoException).code === "ECONNRESET";
      if (wasStale && mayRepeat) return send(outgoing, false);
      throw error;
    } finally {
      clearTimeout(giveUp);
    }
  }
  return (request) => send(request, true);
}
