const REVOKE_AFTER_MS = 60_000;

export function saveFile(blob: Blob, name: string): void {
  const link = document.createElement("a");
  link.download = name;
  link.href = URL.createObjectURL(blob);
  link.click();
  // Nothing tells when the browser has begun to read it.
  setTimeout(URL.revokeObjectURL, REVOKE_AFTER_MS, link.href);
}
