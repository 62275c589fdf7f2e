import { createFlightClient } from "../client/flight/index.ts";
import * as readers from "../client/index.ts";
import { clientContender } from "./client.ts";

export const contender = clientContender(readers, ({ url, fetch, signal, sql = "" }) =>
  createFlightClient(url, { fetch, signal }).query(sql),
);
