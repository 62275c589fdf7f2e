import { readRows } from "../index.ts";
import type { Row } from "../types.ts";
import { optionalSchema } from "./ipc-message.ts";
import { pack } from "./messages.ts";
import { CommandGetCatalogsSchema, CommandGetDbSchemasSchema, CommandGetTablesSchema } from "./proto/flight_sql_pb.ts";
import type { CallOptions, FlightClient } from "./types.ts";

/** Flight SQL's lists, each of which is a flight with columns that the specification fixes. */
export function catalogCalls(read: FlightClient["read"]): Pick<FlightClient, "catalogs" | "schemas" | "tables"> {
  const rowsOf = (command: Uint8Array, options?: CallOptions): Promise<Row[]> => readRows(read({ command }, options));

  return {
    async catalogs(options) {
      const rows = await rowsOf(pack(CommandGetCatalogsSchema, {}), options);
      return rows.map((row) => row.catalog_name as string);
    },

    async schemas({ catalog, schema, ...options } = {}) {
      const rows = await rowsOf(pack(CommandGetDbSchemasSchema, { catalog, dbSchemaFilterPattern: schema }), options);
      return rows.map((row) => ({ catalog: row.catalog_name as string | null, name: row.db_schema_name as string }));
    },

    async tables({ catalog, schema, name, types, includeSchema, ...options } = {}) {
      const filter = { catalog, dbSchemaFilterPattern: schema, tableNameFilterPattern: name, tableTypes: types };
      const rows = await rowsOf(pack(CommandGetTablesSchema, { ...filter, includeSchema }), options);
      return rows.map((row) => ({
        catalog: row.catalog_name as string | null,
        schema: row.db_schema_name as string | null,
        name: row.table_name as string,
        type: row.table_type as string,
        ...(row.table_schema instanceof Uint8Array && { arrowSchema: optionalSchema(row.table_schema) }),
      }));
    },
  };
}
