import * as clack from "@clack/prompts";
import { UserError } from "../platform/user-error.ts";

interface Question {
  message: string;
  /** What a script passes instead of answering. */
  instead: string;
}

export interface Choice {
  value: string;
  label: string;
}

/** How `init` talks: to a person in a terminal, or to a script, which gets each suggestion or an error. */
export interface Guide {
  say(text: string): void;
  warn(text: string): void;
  text(question: Question & { suggestion?: string; problem?(answer: string): string | undefined }): Promise<string>;
  /** The answer may be empty. */
  optionalText(message: string, suggestion?: string): Promise<string>;
  secret(question: Question): Promise<string>;
  pick(question: Question & { choices: Choice[]; suggestion?: string }): Promise<string>;
  pickMany(question: Question & { choices: Choice[]; required: boolean }): Promise<string[]>;
  /** A script declines. */
  confirm(message: string): Promise<boolean>;
  /** Shows a UserError, and tries again if the person wants to. Gives `attempt` whether it has failed before. */
  untilRight<T>(attempt: (again: boolean) => Promise<T>): Promise<T>;
}

export class Cancelled extends Error {}

export const scripted: Guide = {
  say: console.log,
  warn: console.log,
  text: async (question) => question.suggestion ?? unanswered(question),
  optionalText: async (_, suggestion = "") => suggestion,
  secret: async (question) => unanswered(question),
  pick: async (question) => question.suggestion ?? unanswered(question),
  pickMany: async (question) => (question.required ? unanswered(question) : []),
  confirm: async () => false,
  untilRight: (attempt) => attempt(false),
};

function unanswered({ message, instead }: Question): never {
  throw new UserError(`${message} To answer without a terminal, ${instead}.`);
}

export const interactive: Guide = {
  say: (text) => clack.log.info(text),
  warn: (text) => clack.log.warn(text),
  async text({ message, suggestion, problem }) {
    const validate = (typed: string = ""): string | undefined =>
      typed.trim() ? problem?.(typed.trim()) : "This one is needed.";
    return (await answer(clack.text({ message, initialValue: suggestion, validate }))).trim();
  },
  optionalText: async (message, initialValue) =>
    (await answer(clack.text({ message: `${message} Leave it empty for none.`, initialValue }))).trim(),
  secret: async ({ message }) =>
    (await answer(clack.password({ message, validate: (typed) => (typed?.trim() ? undefined : "Paste it.") }))).trim(),
  pick: ({ message, choices, suggestion }) =>
    answer(clack.select({ message, options: choices, initialValue: suggestion, maxItems: 10 })),
  pickMany: ({ message, choices, required }) =>
    answer(clack.multiselect({ message, options: choices, required, maxItems: 10 })),
  confirm: (message) => answer(clack.confirm({ message })),
  async untilRight(attempt) {
    for (let again = false; ; again = true) {
      try {
        return await attempt(again);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        clack.log.warn(error.message);
        if (!(await interactive.confirm("Try again?"))) throw new Cancelled();
      }
    }
  },
};

async function answer<T>(prompt: Promise<T>): Promise<Exclude<T, symbol>> {
  const given = await prompt;
  if (clack.isCancel(given)) throw new Cancelled();
  return given as Exclude<T, symbol>;
}
