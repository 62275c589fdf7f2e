import { home, openTabs } from "./scope.ts";

// Built files have their content's hash in their names, so one cache serves every release, and a tab of an old
// release finds its own files there after the host has dropped them.

/** The built files, written in by the build. */
declare const RELEASE: { id: string; small: string[]; large: string[] };
const release = RELEASE;

const CACHE_NAME = `bowshot files of ${home}`;
const PAGE_KEY = `${home}?release=${release.id}`;
const small = release.small.map((path) => home + path);
const files = new Set([...small, ...release.large.map((path) => home + path)]);
const network = fetch.bind(self);

/** Storage may be full or forbidden. The playground then needs the network, and is otherwise whole. */
function withCache<T>(use: (cache: Cache) => Promise<T>): Promise<T | undefined> {
  return caches
    .open(CACHE_NAME)
    .then(use)
    .catch(() => undefined);
}

export function isPage(url: string): boolean {
  return [home, `${home}index.html`].includes(url.replace(/[?#].*/s, ""));
}

export function isBuiltFile(url: string): boolean {
  return files.has(url) || url.startsWith(`${home}assets/`);
}

/** Keeps the page and its scripts. The large WebAssembly modules are kept when they are first used. */
export async function keepSmallFiles(): Promise<void> {
  await Promise.allSettled([
    network(`${home}index.html`, { cache: "no-cache" }).then((page) =>
      withCache(async (cache) => page.ok && cache.put(PAGE_KEY, page)),
    ),
    ...small.map(async (url) => (await builtFile(url)).saved),
  ]);
}

export async function builtFile(url: string): Promise<{ response: Response; saved?: Promise<unknown> }> {
  const kept = await withCache((cache) => cache.match(url, { ignoreVary: true }));
  if (kept) return { response: kept };
  const response = await network(url);
  // Some hosts answer for a missing file with their front page.
  if (!response.ok || response.headers.get("content-type")?.startsWith("text/html")) return { response };
  const copy = response.clone();
  return { response, saved: withCache((cache) => cache.put(url, copy)) };
}

/** The host's page where it can be had, so that a reload shows a new release at once. */
export async function page(request: Request): Promise<Response> {
  const fresh = await network(request, { cache: "no-cache" }).catch(() => Response.error());
  if (fresh.type !== "error" && fresh.status < 500) return fresh;
  return (await withCache((cache) => cache.match(PAGE_KEY, { ignoreVary: true }))) ?? fresh;
}

/** Precise timers and memory figures need these headers. A page gets them on its next load, and is never reloaded. */
export function isolated(response: Response): Response {
  if (!response.ok) return response;
  const copy = new Response(response.body, response);
  copy.headers.set("cross-origin-opener-policy", "same-origin");
  copy.headers.set("cross-origin-embedder-policy", "credentialless");
  return copy;
}

/** Drops other releases' files, once the only open tab is one of this release. */
export async function dropOtherReleases(pageScript: string): Promise<void> {
  if (!files.has(pageScript) || (await openTabs()).length > 1) return;
  await withCache(async (cache) => {
    const others = (await cache.keys()).filter(({ url }) => url !== PAGE_KEY && !files.has(url));
    await Promise.all(others.map((request) => cache.delete(request)));
  });
}
