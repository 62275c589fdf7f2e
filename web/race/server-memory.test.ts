import { afterEach, expect, test, vi } from "vitest";
import { serverPeakBytes } from "./server-memory.ts";

afterEach(() => vi.unstubAllGlobals());

function ask(name, reply) {
  vi.stubGlobal("fetch", vi.fn().mockResolvedValue(reply));
  return serverPeakBytes("http://127.0.0.1/", { name, kind: "http", url: "http://127.0.0.1:1" });
}

test("a user's server gets no extra request", async () => {
  expect(await ask("warehouse", Response.json({ addedBytes: 5 }))).toBeUndefined();
  expect(fetch).not.toHaveBeenCalled();
});

test("what a backend cannot tell is left out, never zero", async () => {
  expect(await ask("bowshot-json", Response.json({ addedBytes: 5 }))).toBe(5);
  expect(await ask("bowshot-json", Response.json({ addedBytes: null }))).toBeUndefined();
  expect(await ask("bowshot-json", new Response("gone", { status: 502 }))).toBeUndefined();
});
