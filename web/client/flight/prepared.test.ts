import { fromBinary } from "@bufbuild/protobuf";
import { Field, Float64, Int16, Schema, Table, tableFromArrays, Utf8 } from "apache-arrow";
import { describe, expect, test, vi } from "vitest";
import { bridged } from "../../../edge-proxy/testing/bridged.ts";
import { readRows, readTable, toRows } from "../index.ts";
import { createFlightClient } from "./index.ts";
import { encode, pack, unpack } from "./messages.ts";
import { parameterTable } from "./parameters.ts";
import { ActionSchema, FlightDescriptorSchema, PutResultSchema, ResultSchema } from "./proto/flight_pb.ts";
import {
  ActionClosePreparedStatementRequestSchema as CloseRequest,
  CommandPreparedStatementQuerySchema as Command,
  ActionCreatePreparedStatementResultSchema as Created,
  DoPutPreparedStatementResultSchema as Rebound,
} from "./proto/flight_sql_pb.ts";
import { flightInfo, sendAll, ticketOf } from "./testing/flight-server.ts";

const text = (bytes) => Buffer.from(bytes).toString();

/** A server whose every query gives back its parameters. */
async function echoServer({ newHandle = undefined, doGet = undefined } = {}) {
  const closed = [];
  let bound = [];
  const { server, address } = await bridged((call) => {
    const [request] = call.messages;
    if (call.method === "DoAction") {
      const { type, body } = fromBinary(ActionSchema, request);
      if (type === "ClosePreparedStatement")
        return closed.push(text(unpack(CloseRequest, body).preparedStatementHandle));
      return call.send(encode(ResultSchema, { body: pack(Created, { preparedStatementHandle: Buffer.from("h1") }) }));
    }
    if (call.method === "DoPut") {
      bound = call.messages;
      const appMetadata = newHandle?.(Rebound, { preparedStatementHandle: Buffer.from("h2") });
      return appMetadata && call.send(encode(PutResultSchema, { appMetadata }));
    }
    if (call.method === "DoGet") return doGet ? doGet(call) : sendAll(call, bound);
    return call.send(
      flightInfo([text(unpack(Command, fromBinary(FlightDescriptorSchema, request).cmd).preparedStatementHandle)]),
    );
  });
  return { server, closed, client: createFlightClient(address) };
}

test("binds each kind of value exactly, and closes the statement", async () => {
  const { client, closed } = await echoServer();
  const params = ["'; DROP é", "", -7, 0.1, 2n ** 63n, true, false, new Date(86_400_001), Uint8Array.of(0, 255), null];
  const table = await readTable(client.query("SELECT ?", { params }));
  expect(table.schema.fields.map(({ type }) => type).join()).toBe(
    "Utf8,Utf8,Int64,Float64,Uint64,Bool,Bool,Timestamp<MILLISECOND, UTC>,Binary,Null",
  );
  expect(Object.values(toRows(table)[0])).toEqual(params.with(2, -7n).with(7, 86_400_001n));
  expect(closed).toEqual(["h1"]);
});

test.each([
  ["bare", encode],
  ["wrapped", pack],
])("goes on with a new handle, %s", async (_, newHandle) => {
  const { server, client, closed } = await echoServer({ newHandle });
  await readRows(client.query("SELECT ?", { params: [1] }));
  expect([ticketOf(server.calls[3]), closed]).toEqual(["h2", ["h2"]]);
});

test("closes the statement after an error, a cancel and a bad parameter", async () => {
  const controller = new AbortController();
  const faults = [(call) => call.end(3, "No"), (call) => controller.abort() ?? call.closed];
  const { client, closed } = await echoServer({ doGet: (call) => faults.shift()(call) });
  await expect(readRows(client.query("?", { params: [1] }))).rejects.toThrow("No");
  await expect(readRows(client.query("?", { params: [1], signal: controller.signal }))).rejects.toThrow(/abort/);
  await expect(readRows(client.query("?", { params: [undefined] }))).rejects.toThrow("$1 is undefined");
  await vi.waitFor(() => expect(closed).toHaveLength(3), 20_000);
});

test("runs of one statement never get each other's parameters", async () => {
  const { client, closed } = await echoServer();
  const statement = await client.prepare("SELECT ?");
  const results = await Promise.all(["a", "b", "c"].map((value) => readRows(statement.query([value]))));
  expect(results.flat()).toEqual([{ $1: "a" }, { $1: "b" }, { $1: "c" }]);
  await expect(readRows(statement.query())).rejects.toThrow(/would reuse them/);
  await Promise.all([statement.close(), statement.close()]);
  expect(closed).toEqual(["h1"]);
  await expect(readRows(statement.query(["d"]))).rejects.toThrow(/closed/);
});

describe("parameters", () => {
  const declared = (types) => new Schema(Object.entries(types).map(([name, type]) => new Field(name, type)));
  const sent = (params, types = {}) => {
    const table = parameterTable(params, declared(types));
    return Object.values(toRows(table)[0]).map((value, index) => `${table.schema.fields[index]} = ${value}`);
  };

  test("take the server's type where it holds the value", () => {
    const types = { a: new Int16(), b: new Int16(), c: new Float64(), d: new Int16() };
    expect(sent([-2, 40_000, 3, 1.5], types)).toEqual([
      "a: Int16 = -2",
      "b: Int64 = 40000",
      "c: Float64 = 3",
      "d: Float64 = 1.5",
    ]);
  });

  test("go by name or number, in the server's order", () => {
    expect(sent({ b: "B", a: "A" }, { ":a": new Utf8(), ":b": new Utf8() })).toEqual([":a: Utf8 = A", ":b: Utf8 = B"]);
    expect(sent(["A", "B"], { $2: new Utf8(), $1: new Utf8() })).toEqual(["$2: Utf8 = B", "$1: Utf8 = A"]);
  });

  test("may be Arrow data", () => {
    const table = tableFromArrays({ x: Float32Array.of(1) });
    expect([sent(table), sent(table.batches[0])]).toEqual([["x: Float32 = 1"], ["x: Float32 = 1"]]);
    expect(parameterTable([], undefined)).toBeInstanceOf(Table);
  });

  test.each([
    [{ a: 1 }, /server names none. Give an array/],
    [[2n ** 64n], /does not fit in 64 bits/],
    [[new Date(Number.NaN)], /Invalid Date/],
  ])("%o is refused", (params, message) => {
    expect(() => sent(params)).toThrow(message);
  });
});
