import { createFlightClient } from "../../web/client/flight/index.ts";
import { createBridge, type Upstream } from "../index.node.ts";

/** A bridge on which `client.doGet(name)` runs the query of that name, and nothing else is allowed. */
export function namedQueries(warehouse: Upstream, queries: Map<string, string>) {
  const upstreams = { warehouse };
  // This bridge is not mounted, so only the hook can call it.
  const inner = createBridge({ upstreams });
  const planner = createFlightClient("/warehouse", { fetch: async (url, init) => inner.request(url, init) });

  return createBridge({
    upstreams,
    async authorize({ method, ticket, context }) {
      const sql = method === "DoGet" && queries.get(new TextDecoder().decode(ticket));
      if (!sql) return false;
      const { endpoints } = await planner.getFlightInfo({ sql }, { signal: context.req.raw.signal });
      if (endpoints.length !== 1) throw new Error("A named query must have one endpoint.");
      return { ticket: endpoints[0].ticket };
    },
  });
}
