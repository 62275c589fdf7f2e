import * as v from "valibot";
import { attempt } from "../attempt.ts";

const KEY = "bowshot-public-address";
const storedSchema = v.object({ version: v.literal(1), address: v.string() });

export function storedPublicAddress(): string | undefined {
  return attempt(() => v.parse(storedSchema, JSON.parse(localStorage.getItem(KEY) ?? "")).address).value;
}

/** In a browser that refuses storage, the address only has to be typed again next time. */
export function storePublicAddress(address: string): void {
  attempt(() => localStorage.setItem(KEY, JSON.stringify({ version: 1, address })));
}

export function parsePublicAddress(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new Error(
      "Write the playground's address in full and without a password, as in https://example.com/bowshot/.",
    );
  }
  return url;
}

export function isLoopback({ hostname }: URL): boolean {
  return /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(hostname);
}
