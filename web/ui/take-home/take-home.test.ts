import fc from "fast-check";
import { parseAst } from "vite";
import { expect, test } from "vitest";
import { propertySettings } from "../../../scripts/testing/property.ts";
import { CONTENDERS } from "../../contenders/list.ts";
import { NEEDS, parsePlan } from "../../race/plan.ts";
import { js } from "./literals.ts";
import { takeHome } from "./take-home.ts";
import { AWKWARD } from "./testing/awkward.ts";

test("fuzz: a JavaScript literal is one printable line that gives its text back", () => {
  const unit = fc.oneof(fc.string({ unit: "binary", maxLength: 3 }), fc.constantFrom(...AWKWARD, "\ud800"));
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      expect(js(text)).not.toMatch(/[<\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u);
      expect(new Function(`return ${js(text)}`)()).toBe(text);
    }),
    propertySettings(),
  );
});

/** A module's syntax tree, without its positions or the values of its literals. */
function shapeOf(code: string) {
  return JSON.stringify(parseAst(code), (key, value) =>
    ["start", "end", "raw"].includes(key) || (key === "value" && typeof value === "string") ? undefined : value,
  );
}

function codeWith(text: string, contender: string, need: string) {
  const request = contender.startsWith("flight-sql")
    ? { sql: text }
    : contender.startsWith("flight")
      ? { ticket: text }
      : { body: text };
  const entry = contender.includes("=") ? { contender, ...request } : contender;
  const plan = { ...parsePlan({ need, contenders: [entry] }), columns: [text], query: text };
  return takeHome(plan, contender).snippets;
}

test.each(CONTENDERS.filter(({ name }) => name !== "bytes").map((info) => [info.name, info]))(
  "%s has code for every codec, thread, need and endpoint, whose structure no text can change",
  (name, { codecs, family }) => {
    const address = family === "flight" ? "=grpc://db.example:1" : "=https://api.example/rows";
    const tails = ["", "@worker", address, `@worker${address}`];
    const contenders = ["", ...codecs.map((codec) => `+${codec}`)].flatMap((codec) =>
      tails.map((tail) => name + codec + tail),
    );
    for (const [contender, need] of contenders.flatMap((each) => NEEDS.map((one) => [each, one]))) {
      const [plain, awkward] = ["a", AWKWARD].map((text) => codeWith(text, contender, need));
      const outline = (snippets) =>
        snippets.map(({ code, ...rest }) => [
          rest,
          /\.m?js$/.test(rest.file) ? shapeOf(code) : code.split("\n").length,
        ]);
      expect(plain[0].file).toBe("load.js");
      expect(outline(awkward)).toEqual(outline(plain));
    }
  },
);

test("an endpoint's code asks as the race did, and names its secret headers without holding them", () => {
  const contender = "arrow+zstd=https://api.example/{table}?n={rows}";
  const entry = { contender, body: '{"n": {rows}}', headersFromEnv: { authorization: "TOKEN" } };
  const { snippets, notes } = takeHome(parsePlan({ table: "wide", rows: [10, 500], contenders: [entry] }), contender);
  expect(snippets).toHaveLength(1);
  expect(snippets[0].code).toContain(
    '"https://api.example/wide?n=500", { method: "POST", headers, body: "{\\"n\\": 500}" }',
  );
  expect(snippets[0].code).toContain("codecs=zstd");
  expect(notes.join()).toContain("wants: authorization");
});

test("the floor has no code, and a second entry of one name has", () => {
  const plan = parsePlan({ contenders: ["bytes", "arrow", "arrow"] });
  expect(takeHome(plan, "bytes")).toEqual({ snippets: [], notes: [expect.stringContaining("decodes nothing")] });
  expect(takeHome(plan, "arrow#2")).toEqual(takeHome(plan, "arrow"));
});
