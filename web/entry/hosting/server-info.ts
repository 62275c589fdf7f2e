import type { OriginInfo } from "../../../fixtures/origin/protocol.ts";

/** What the origin at `base` says of itself, or nothing where there is none, as on a static host. */
export async function originInfoAt(base: string): Promise<OriginInfo | undefined> {
  try {
    const info = await (await fetch(`${base}origin/info`, { cache: "no-store" })).json();
    return info.kind === "node" || info.kind === "service-worker" ? info : undefined;
  } catch {
    return undefined;
  }
}
