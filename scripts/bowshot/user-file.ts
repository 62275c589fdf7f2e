import { readFile } from "node:fs/promises";

const CAUSES: Record<string, string> = {
  ENOENT: "does not exist. Check its path",
  EISDIR: "is a folder. Name one file in it",
  EACCES: "may not be read by this user. Check its permissions",
};

/** A sentence for a file that the system would not open; any other error stays as it is. */
export function explainFileError(path: string, error: NodeJS.ErrnoException): Error {
  const cause = CAUSES[error.code ?? ""];
  return cause ? new Error(`${path} ${cause}.`) : error;
}

export async function readUserText(path: string): Promise<string> {
  const bytes = await readFile(path).catch((error) => Promise.reject(explainFileError(path, error)));
  return new TextDecoder().decode(bytes);
}
