import { parseHeaderLines } from "../form/headers.ts";

export const SIGN_IN_KINDS = {
  none: "None",
  basic: "User name and password",
  bearer: "Bearer token",
  headers: "Headers",
} as const;

/** What the user typed. It lives in the page's memory and nowhere else. */
export interface SignIn {
  kind: keyof typeof SIGN_IN_KINDS;
  username: string;
  password: string;
  token: string;
  headers: string;
}

export const NO_SIGN_IN: SignIn = { kind: "none", username: "", password: "", token: "", headers: "" };

export interface SignInOptions {
  credentials?: { username: string; password: string };
  headers?: Record<string, string>;
}

/** No message quotes what was typed, since any of it may be a secret. */
export function signInOptions({ kind, username, password, token, headers }: SignIn, host: string): SignInOptions {
  if (kind === "basic") {
    if (username === "") throw new Error("Type a user name, or choose another way to sign in.");
    return { credentials: { username, password } };
  }
  if (kind === "bearer") {
    const bare = token.trim().replace(/^(authorization:\s*)?bearer\s+/i, "");
    if (!/^[!-~]+$/.test(bare))
      throw new Error("The token is empty, or holds a space or a character that is not ASCII.");
    return { headers: { authorization: `Bearer ${bare}` } };
  }
  return kind === "headers" ? { headers: parseHeaderLines(headers, host) } : {};
}
