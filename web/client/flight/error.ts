/** gRPC's status codes, by number. */
const CODES = [
  "ok",
  "canceled",
  "unknown",
  "invalid_argument",
  "deadline_exceeded",
  "not_found",
  "already_exists",
  "permission_denied",
  "resource_exhausted",
  "failed_precondition",
  "aborted",
  "out_of_range",
  "unimplemented",
  "internal",
  "unavailable",
  "data_loss",
  "unauthenticated",
] as const;

export type FlightCode = Exclude<(typeof CODES)[number], "ok">;

/** A call that failed. Where the server refused it, `message` and `code` are the server's own. */
export class FlightError extends Error {
  override readonly name = "FlightError";
  readonly code: FlightCode;
  /** Set where the bridge or another proxy answered with an HTTP error. */
  readonly httpStatus: number | undefined;

  constructor(code: FlightCode, message: string, options: ErrorOptions & { httpStatus?: number } = {}) {
    super(message, options);
    this.code = code;
    this.httpStatus = options.httpStatus;
  }
}

export function hasCode(error: unknown, ...codes: FlightCode[]): error is FlightError {
  return error instanceof FlightError && codes.includes(error.code);
}

export function protocolError(fault: string): FlightError {
  return new FlightError("internal", `The reply is not valid Flight: ${fault}.`);
}

/** Throws the error that a call's trailers hold. `grpc-status-details-bin` is left unread: pyarrow's is not standard. */
export function checkStatus(trailers: Headers, httpStatus?: number): void {
  const status = trailers.get("grpc-status");
  if (status === null) throw protocolError("its trailers have no status");
  const code = (/^\d+$/.test(status) && CODES[Number(status)]) || "unknown";
  if (code === "ok") return;
  const message = percentDecode(trailers.get("grpc-message") ?? "") || `The server ended the call as ${code}.`;
  throw new FlightError(code, message, { httpStatus });
}

/** gRPC asks that a badly encoded message be kept, where `decodeURIComponent` would throw. */
function percentDecode(text: string): string {
  const bytes = text.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(
    Uint8Array.from(bytes, (character) => character.charCodeAt(0)),
  );
}

/** gRPC's table for a reply that an HTTP server gave in the gRPC server's place. */
export function codeOfHttp(status: number): FlightCode {
  const codes: Record<number, FlightCode> = {
    400: "internal",
    401: "unauthenticated",
    403: "permission_denied",
    404: "unimplemented",
  };
  return codes[status] ?? ([429, 502, 503, 504].includes(status) ? "unavailable" : "unknown");
}
