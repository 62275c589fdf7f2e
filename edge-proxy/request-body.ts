import { MAX_REQUEST_BYTES } from "./limits.ts";

export const TOO_LARGE = `The request is past the limit of ${MAX_REQUEST_BYTES / 2 ** 20} MiB. Send less in one request.`;

/** A request's body, or undefined as soon as it is known to be past the limit. */
export async function readRequestBody(request: Request): Promise<Uint8Array<ArrayBuffer> | undefined> {
  const declared = request.headers.get("content-length");
  if (Number(declared) > MAX_REQUEST_BYTES) return undefined;
  // A declared length bounds the body. Firefox has no `Request.body`, but there the body is the page's own.
  if (declared !== null || !request.body) {
    const body = new Uint8Array(await request.arrayBuffer());
    return body.length > MAX_REQUEST_BYTES ? undefined : body;
  }
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let length = 0;
  const reader = request.body.getReader();
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    length += read.value.length;
    if (length > MAX_REQUEST_BYTES) return undefined;
    chunks.push(read.value);
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}
