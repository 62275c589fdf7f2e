import type { AsyncDuckDB } from "@duckdb/duckdb-wasm";

/** The calls that we make on DuckDB. They pass bytes only, since it bundles an apache-arrow that cannot read ours. */
export type Database = Pick<
  AsyncDuckDB,
  | "connectInternal"
  | "disconnect"
  | "runQuery"
  | "tokenize"
  | "startPendingQuery"
  | "pollPendingQuery"
  | "cancelPendingQuery"
  | "fetchQueryResults"
  | "insertArrowFromIPCStream"
>;

export interface Connection {
  database: Database;
  id: number;
  /** Where its own `t` lives. */
  schema: string;
}

/** Extensions are downloads from another host, and a query may come from a stranger's link: it gets no way out. */
export const SEAL = `
  SET autoinstall_known_extensions = false;
  SET autoload_known_extensions = false;
  SET enable_external_access = false;
  SET lock_configuration = true`;
