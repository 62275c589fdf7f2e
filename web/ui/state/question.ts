import { signal } from "@preact/signals";

export interface Question {
  title: string;
  paragraphs: string[];
  yes: string;
  no: string;
}

export const question = signal<Question & { answer(yes: boolean): void }>();

export function ask(asked: Question): Promise<boolean> {
  return new Promise((resolve) => {
    const answer = (yes: boolean): void => {
      question.value = undefined;
      resolve(yes);
    };
    question.value = { ...asked, answer };
  });
}
