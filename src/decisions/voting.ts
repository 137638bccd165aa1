import { UserError } from "../platform/user-error.ts";
import {
  type Ballot,
  type Choice,
  currentRound,
  type Fact,
  lastFactId,
  type Member,
  type Ticket,
} from "../tickets/facts.ts";
import type { Ledger } from "../tickets/ledger.ts";
import { labelOf } from "../tickets/names.ts";
import { holdersOf, progressOf } from "../tickets/progress.ts";
import { isOpen, statusOf } from "../tickets/status.ts";
import type { Call, OpenQuestion } from "./calls.ts";
import { recount } from "./recount.ts";
import type { Team } from "./tally.ts";

type Write = (key: string, fact: Fact) => Promise<void>;

export interface Click {
  ticket: Ticket;
  ballot: Ballot;
  by: Member;
  /** The message that was clicked. */
  link: string;
}

const mostOptions = 7;

/** An option that a member writes is an instruction to build, which makes no sense for a severity or a cap. */
export function takesOwnOptions({ asked }: Call): boolean {
  return asked.reason !== "severity" && asked.reason !== "cap";
}

function needWords(text: string): void {
  if (!text) throw new UserError("That was blank, so I changed nothing. Press the button again and write it out.");
}

function votesCount(ticket: Ticket): boolean {
  return isOpen(ticket) || statusOf(ticket).name === "declined";
}

/** Records votes and the decisions that follow from them, one click at a time for each ticket. */
export class Voting {
  readonly #ledger: Ledger;
  readonly #team: Team;

  constructor(ledger: Ledger, team: Team) {
    this.#ledger = ledger;
    this.#team = team;
  }

  vote(click: Click, choice: Choice): Promise<void> {
    return this.#onQuestion(click, (question, write) => this.#cast(click, question, choice, write));
  }

  addOption(click: Click, text: string): Promise<void> {
    return this.#onQuestion(click, async (question, write) => {
      needWords(text);
      const same = question.options.findIndex(({ label }) => label === text);
      if (same < 0) {
        if (question.options.length >= mostOptions)
          throw new UserError(`A question holds at most ${mostOptions} options. Vote for one of them, or Hold.`);
        const option = { label: text, impact: "", effect: "build" as const };
        await write(`option:${lastFactId(click.ticket)}`, {
          type: "option-added",
          ballot: click.ballot,
          option,
          by: click.by,
        });
      }
      await this.#cast(click, question, same < 0 ? question.options.length : same, write);
    });
  }

  reword(click: Click, text: string): Promise<void> {
    const { ticket, ballot, by } = click;
    return this.#onQuestion(click, async (question, write) => {
      needWords(text);
      if (text === question.text) throw new UserError("That is the same wording, so I kept the votes.");
      await write(`reworded:${lastFactId(ticket)}`, { type: "reworded", ballot, text, by });
    });
  }

  /** Catches up after a crash, or after the team list changed: someone who has left no longer counts. */
  review(ticket: Ticket): Promise<void> {
    return this.#ledger.amend(ticket, async (write) => {
      if (!isOpen(ticket)) return;
      await this.#recount(ticket, write);
      for (const by of holdersOf(currentRound(ticket))) {
        if (!this.#team.members.includes(by.id))
          await write(`lapsed:${lastFactId(ticket)}`, { type: "held", on: false, by });
      }
    });
  }

  #onQuestion(
    { ticket, ballot }: Click,
    change: (question: OpenQuestion, write: Write) => Promise<void>,
  ): Promise<void> {
    return this.#ledger.amend(ticket, async (write) => {
      const { calls, openCalls } = progressOf(ticket);
      const call = calls.find(({ asked }) => asked.id === ballot.call);
      const question = call?.questions[ballot.question];
      if (!votesCount(ticket)) throw new UserError(`${labelOf(ticket)} is finished, so votes on it no longer count.`);
      if (!call || !question || !(call.decided || openCalls.includes(call))) {
        throw new UserError(
          `That question lapsed when I diagnosed ${labelOf(ticket)} again. See \`/bugbot ticket\` for where it stands.`,
        );
      }
      if (question.ballot.version !== ballot.version)
        throw new UserError("That question has been reworded. Read it again, then vote.");
      await change(question, write);
      await this.#recount(ticket, write);
    });
  }

  async #cast(
    { ticket, ballot, by, link }: Click,
    question: OpenQuestion,
    choice: Choice,
    write: Write,
  ): Promise<void> {
    const before = question.votes.findLast((vote) => vote.by.id === by.id)?.choice ?? "withdrawn";
    if (before !== choice) await write(`vote:${lastFactId(ticket)}`, { type: "voted", ballot, choice, by, link });
  }

  async #recount(ticket: Ticket, write: Write): Promise<void> {
    for (const { key, fact } of recount(ticket, this.#team)) await write(key, fact);
  }
}
