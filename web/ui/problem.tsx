import type { JSX } from "preact";

export function Problem({ text }: { text: string | undefined }): JSX.Element | null {
  return text ? (
    <p class="notice error" role="alert">
      {text}
    </p>
  ) : null;
}
