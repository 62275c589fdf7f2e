import { js } from "./literals.ts";
import { lines, type Recipe } from "./recipe.ts";

export const TABLE_PATH = "/api/table";
export const BRIDGE_PATH = "/bridge/data";

export function addressCode({ url }: Recipe): string {
  return js(url ?? TABLE_PATH);
}

/** `{ a, b }` as a last argument, or nothing. */
export function optionsCode(...options: (string | false | undefined)[]): string {
  const given = options.filter(Boolean);
  return given.length > 0 ? `, { ${given.join(", ")} }` : "";
}

export function isPlainGet({ request }: Recipe): boolean {
  return request.body === undefined && (request.method ?? "GET") === "GET";
}

/** Leaves a successful reply in `response`. Code for a user's endpoint has `headers` in scope. */
export function fetchCode(recipe: Recipe): string {
  const { body, method = "GET" } = recipe.request;
  const options = optionsCode(
    method !== "GET" && `method: ${js(method)}`,
    recipe.url && "headers",
    body !== undefined && `body: ${js(body)}`,
  );
  return lines(
    `const response = await fetch(${addressCode(recipe)}${options});`,
    'if (!response.ok) throw new Error("The server answered " + response.status);',
  );
}
