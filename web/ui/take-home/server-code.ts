import { js, python } from "./literals.ts";
import { BOWSHOT_PACKAGE, isHttp, lines, type Recipe, type Snippet } from "./recipe.ts";
import { TABLE_PATH } from "./request-code.ts";

const FLIGHT_ADDRESS = "127.0.0.1:8815";

export function serverSnippets(recipe: Recipe): Snippet[] {
  const { info, name, url } = recipe;
  if (isHttp(url)) return [];
  if (url) return [bridge(url)];
  if (info.family !== "flight") return [httpServer(recipe)];
  return [name === "flight" ? flightServer(recipe) : FLIGHT_SQL_SERVER, bridge(`grpc://${FLIGHT_ADDRESS}`)];
}

function bridge(upstream: string): Snippet {
  const code = lines(
    'import { serve } from "@hono/node-server";',
    'import { createBridge, grpcUpstream } from "bowshot/bridge";',
    'import { Hono } from "hono";',
    "",
    `const bridge = createBridge({ upstreams: { data: grpcUpstream(${js(upstream)}) } });`,
    'serve({ fetch: new Hono().route("/bridge", bridge).fetch, hostname: "127.0.0.1", port: 8000 });',
    "",
  );
  const install = `npm install ${BOWSHOT_PACKAGE} hono@4 @hono/node-server`;
  return { side: "server", file: "bridge.mjs", code, install, run: "node bridge.mjs" };
}

/** Flight SQL is too large a protocol for a few lines, so this configures a server that others wrote. */
const FLIGHT_SQL_SERVER: Snippet = {
  side: "server",
  file: "roapi.yml",
  code: lines(
    "addr:",
    "  http: 127.0.0.1:8816",
    "  postgres: 127.0.0.1:8817",
    `  flight_sql: ${FLIGHT_ADDRESS}`,
    "tables:",
    "  - name: t",
    "    uri: table.parquet",
    "",
  ),
  install: "pip install roapi",
  run: "roapi --config roapi.yml",
};

function tableLine({ columns, info }: Recipe): string {
  // The browser picks a Parquet file's columns itself.
  const projection = columns && info.family !== "parquet" ? `.select(${python(columns)})` : "";
  return `table = pq.read_table("table.parquet")${projection}  # or any Arrow table`;
}

/** The line that defines `options`, and the argument that passes them. */
function ipcOptions({ codec }: Recipe): { line?: string; argument: string } {
  const compression = { zstd: 'pa.Codec("zstd", 3)', lz4: '"lz4"' }[codec as string];
  if (!compression) return { argument: "" };
  return { line: `options = pa.ipc.IpcWriteOptions(compression=${compression})`, argument: ", options=options" };
}

function flightServer(recipe: Recipe): Snippet {
  const options = ipcOptions(recipe);
  const code = lines(
    options.line && "import pyarrow as pa",
    "import pyarrow.flight as flight",
    "import pyarrow.parquet as pq",
    "",
    tableLine(recipe),
    options.line,
    "",
    "class Server(flight.FlightServerBase):",
    "    def do_get(self, context, ticket):",
    `        return flight.RecordBatchStream(table.to_reader(${recipe.batchRows})${options.argument})`,
    "",
    `Server("grpc://${FLIGHT_ADDRESS}").serve()`,
    "",
  );
  return { side: "server", file: "server.py", code, install: "pip install pyarrow", run: "python server.py" };
}

interface Encoder {
  imports: string[];
  packages: string[];
  /** Statements that leave the reply in `body`. */
  code: string;
  mediaType: string;
}

function jsonEncoder(body: string, mediaType = "application/json"): Encoder {
  const code = lines(
    "def plain(value):",
    '    """Binary goes as base64, and decimals as numbers."""',
    "    return base64.b64encode(value).decode() if isinstance(value, bytes) else float(value)",
    "",
    `body = ${body}`,
  );
  return { imports: ["import base64", "import orjson"], packages: ["orjson"], code, mediaType };
}

function encoderOf(recipe: Recipe): Encoder {
  const { info, codec, batchRows, rowGroupRows } = recipe;
  if (info.format === "json") return jsonEncoder("orjson.dumps(table.to_pylist(), default=plain)");
  if (info.format === "json-columns") return jsonEncoder("orjson.dumps(table.to_pydict(), default=plain)");
  if (info.format === "ndjson") {
    const body = 'b"".join(orjson.dumps(row, default=plain) + b"\\n" for row in table.to_pylist())';
    return jsonEncoder(body, "application/x-ndjson");
  }
  const compression = { zstd: '"zstd", compression_level=3', lz4: '"lz4"', snappy: '"snappy"' }[codec as string];
  const options = ipcOptions(recipe);
  const write =
    info.format === "arrow"
      ? lines(
          options.line,
          `with pa.ipc.new_stream(sink, table.schema${options.argument}) as writer:`,
          `    writer.write_table(table, max_chunksize=${batchRows})`,
        )
      : `pq.write_table(table, sink, row_group_size=${rowGroupRows}, compression=${compression ?? '"none"'})`;
  return {
    imports: ["import pyarrow as pa"],
    packages: [],
    code: lines("sink = pa.BufferOutputStream()", write, "body = sink.getvalue().to_pybytes()"),
    mediaType: info.format === "arrow" ? "application/vnd.apache.arrow.stream" : "application/vnd.apache.parquet",
  };
}

/** As in the race, the reply is encoded once, before any request. */
function httpServer(recipe: Recipe): Snippet {
  const { codec, ranges } = recipe;
  const { imports, packages, code: encode, mediaType } = encoderOf(recipe);
  const coding = { gzip: "gzip.compress(body, 6)", br: "brotli.compress(body, quality=5)" }[codec as string];
  const headers = coding ? `, headers={"Content-Encoding": "${codec}"}` : "";
  const reply = ranges ? 'FileResponse("served.parquet"' : "Response(body";
  const modules = [...imports, "import pyarrow.parquet as pq", ...(coding ? [`import ${coding.split(".")[0]}`] : [])];
  const code = lines(
    ...modules.sort(),
    "from fastapi import FastAPI",
    `from fastapi.responses import ${ranges ? "FileResponse" : "Response"}`,
    ranges && "from pathlib import Path",
    "",
    tableLine(recipe),
    "",
    encode,
    coding && `body = ${coding}`,
    ranges && 'Path("served.parquet").write_bytes(body)  # a FileResponse answers range requests',
    "",
    "app = FastAPI()",
    "",
    ranges ? `@app.api_route("${TABLE_PATH}", methods=["GET", "HEAD"])` : `@app.get("${TABLE_PATH}")`,
    "def read_table():",
    `    return ${reply}, media_type="${mediaType}"${headers})`,
    "",
  );
  const install = ["pip install fastapi uvicorn pyarrow", ...packages, ...(codec === "br" ? ["brotli"] : [])].join(" ");
  return { side: "server", file: "server.py", code, install, run: "uvicorn server:app --port 8000" };
}
