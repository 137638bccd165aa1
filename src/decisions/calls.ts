import { type Ballot, type Entry, every, type Option, type Ticket } from "../tickets/facts.ts";
import type { Vote } from "./tally.ts";

/** A question as it stands now. */
export interface OpenQuestion {
  ballot: Ballot;
  text: string;
  options: Option[];
  /** Only those cast on this wording. */
  votes: Vote[];
  decision: Entry<"decided"> | undefined;
}

export interface Call {
  asked: Entry<"asked">;
  questions: OpenQuestion[];
  decided: boolean;
  /** One of its decisions was taken back at some time. */
  reopened: boolean;
}

export interface Decision {
  fact: Entry<"decided">;
  call: Entry<"asked">;
  question: string;
  option: Option;
}

export function callsOf(ticket: Ticket): Call[] {
  const { facts } = ticket;
  const undone = new Set(every(facts, "undecided").map((fact) => fact.decision));
  return every(facts, "asked").map((asked) => {
    const own = every(facts, "reworded", "option-added", "voted", "decided").filter((f) => f.ballot.call === asked.id);
    const questions = asked.questions.map(({ text, options }, question): OpenQuestion => {
      const mine = own.filter((fact) => fact.ballot.question === question);
      const wordings = every(mine, "reworded");
      const version = wordings.length;
      return {
        ballot: { call: asked.id, question, version },
        text: wordings.at(-1)?.text ?? text,
        options: [...options, ...every(mine, "option-added").map((fact) => fact.option)],
        votes: every(mine, "voted").filter((vote) => vote.ballot.version === version),
        decision: every(mine, "decided").find((fact) => fact.ballot.version === version && !undone.has(fact.id)),
      };
    });
    return {
      asked,
      questions,
      decided: questions.every((question) => question.decision),
      reopened: own.some((fact) => undone.has(fact.id)),
    };
  });
}

/** Rule 14: the only source of decisions for workers and replies. */
export function decisionsOf(calls: Call[]): Decision[] {
  return calls.flatMap(({ asked, questions }) =>
    questions.flatMap(({ decision, text, options }) => {
      const option = decision && options[decision.option];
      return decision && option ? [{ fact: decision, call: asked, question: text, option }] : [];
    }),
  );
}

/** The same for two decisions that chose the same option on the same wording. */
export function answerOf({ ballot, option }: Entry<"decided">): string {
  return `${ballot.call}.${ballot.question}.${ballot.version}=${option}`;
}

export function capLifted(ticket: Ticket): boolean {
  return decisionsOf(callsOf(ticket)).some(({ option }) => option.effect === "lift-cap");
}

export function onHold({ votes }: OpenQuestion): boolean {
  return [...new Map(votes.map((vote) => [vote.by.id, vote.choice])).values()].includes("hold");
}
