export { createFlightClient } from "./client.ts";
export { type FlightCode, FlightError } from "./error.ts";
export type * from "./types.ts";
