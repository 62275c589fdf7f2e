// The only ways in which a user's text enters generated code.

/** Characters that JSON leaves bare, but that could end a <script>, or hide or reorder code in an editor. */
const UNSAFE = /[<\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

function literal(value: string | string[], escaped: (hex: string) => string): string {
  if (Array.isArray(value)) return `[${value.map((item) => literal(item, escaped)).join(", ")}]`;
  return JSON.stringify(value).replace(UNSAFE, (unsafe) => escaped((unsafe.codePointAt(0) as number).toString(16)));
}

export function js(value: string | string[]): string {
  return literal(value, (hex) => `\\u{${hex}}`);
}

export function python(value: string | string[]): string {
  return literal(value, (hex) => (hex.length > 2 ? `\\U${hex.padStart(8, "0")}` : `\\x${hex.padStart(2, "0")}`));
}
