import type { JSX } from "preact";
import { useState } from "preact/hooks";

interface CopyButtonProps {
  label: string;
  text: string | undefined;
  primary?: boolean;
}

export function CopyButton({ label, text, primary }: CopyButtonProps): JSX.Element {
  const [last, setLast] = useState<{ text: string; says: string }>();
  const copy = async (copied: string): Promise<void> => {
    try {
      await navigator.clipboard.writeText(copied);
      setLast({ text: copied, says: "Copied" });
    } catch {
      setLast({ text: copied, says: "Not allowed: select it, and copy" });
    }
  };
  return (
    <button
      type="button"
      class={primary ? "primary" : undefined}
      aria-live="polite"
      disabled={!text}
      onClick={() => text && copy(text)}
    >
      {last && last.text === text ? last.says : label}
    </button>
  );
}
