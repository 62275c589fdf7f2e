import type { JSX } from "preact";
import { question } from "../state/question.ts";
import { Dialog } from "./dialog.tsx";

export function QuestionDialog(): JSX.Element | null {
  if (!question.value) return null;
  const { title, paragraphs, yes, no, answer } = question.value;
  return (
    <Dialog key={question.value} title={title} onClose={(value) => answer(value === "yes")}>
      {paragraphs.map((text) => (
        <p key={text}>{text}</p>
      ))}
      <div class="row actions">
        {/* The harmless answer comes first, and so has the focus. */}
        <button type="submit">{no}</button>
        <button type="submit" class="primary" value="yes">
          {yes}
        </button>
      </div>
    </Dialog>
  );
}
