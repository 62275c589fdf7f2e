import type { Plan } from "../../race/plan.ts";
import { browserSnippets, READERS } from "./browser-code.ts";
import { BOWSHOT_PACKAGE, isHttp, type Recipe, recipeOf, type Snippet } from "./recipe.ts";
import { serverSnippets } from "./server-code.ts";

export interface TakeHome {
  snippets: Snippet[];
  /** What the code leaves to the user, or does otherwise than the race did. */
  notes: string[];
}

/** The code that does in the user's own app what a contender did in a race. */
export function takeHome(plan: Plan, contender: string): TakeHome {
  const recipe = recipeOf(plan, contender);
  const read = READERS[recipe.name];
  if (!read) return { snippets: [], notes: [`${recipe.name} decodes nothing, so it has no code to take home.`] };
  const snippets = [...browserSnippets(recipe, read(recipe)), ...serverSnippets(recipe)];
  return { snippets, notes: notesOn(recipe, snippets) };
}

function notesOn({ url, info, name, codec, need, request }: Recipe, snippets: Snippet[]): string[] {
  const headers = Object.keys(request.headersFromEnv ?? {});
  const isBridged = info.family === "flight" && !isHttp(url);
  const notes = [
    snippets.some(({ install }) => install?.includes(BOWSHOT_PACKAGE)) &&
      "Make Bowshot's tarball with npm pack in its clone, and copy it to your project.",
    isHttp(url)
      ? "Your endpoint is the server. It must share your page's origin, or allow it by CORS."
      : `Have your site pass ${isBridged ? "/bridge" : "/api"} on to port 8000, as Vite's server.proxy or nginx does.`,
    url && `Give load() any headers that the endpoint wants${headers.length > 0 ? `: ${headers.join(", ")}` : ""}.`,
    isBridged &&
      "Whoever can reach this bridge can make any call, with any SQL. Give it an authorize hook before you deploy it.",
    name === "flight-sql" &&
      !url &&
      "Any Flight SQL server will do. This one picks its own batch size, and does not compress.",
    need === "sql" && "The ?url imports are Vite's.",
    need === "sql" &&
      (info.family === "json" || name === "hyparquet") &&
      "Here DuckDB's column types are guessed from the values, where the race knew the table's. Cast dates and decimals in the query. Flechette packs text more slowly than the race did.",
    codec === "lz4" &&
      (name === "flechette" || name === "arrow-stock") &&
      "lz4js reads pyarrow's LZ4, but garbles frames with block checksums, which Polars writes.",
  ];
  return notes.filter((note): note is string => Boolean(note));
}
