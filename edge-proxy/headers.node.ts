import type { IncomingHttpHeaders } from "node:http";

/** Node's record of headers as `Headers`, without HTTP/2's pseudo-headers. */
export function fromNodeHeaders(record: IncomingHttpHeaders): Headers {
  const headers = new Headers();
  for (const [name, values = []] of Object.entries(record)) {
    if (!name.startsWith(":")) for (const value of [values].flat()) headers.append(name, value);
  }
  return headers;
}
