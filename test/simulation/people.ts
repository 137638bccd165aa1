import { and, eq } from "drizzle-orm";
import flag from "../../commands/components/flag.ts";
import vote, { clickOf } from "../../commands/components/vote.ts";
import pause from "../../commands/pause.ts";
import resume from "../../commands/resume.ts";
import stop from "../../commands/stop.ts";
import { lookAt } from "../../events/event.ts";
import * as controls from "../../src/decisions/controls.ts";
import { stillFlagged } from "../../src/intake/screening.ts";
import { UserError } from "../../src/platform/user-error.ts";
import { flags, posts } from "../../src/store/schema.ts";
import { labelOf } from "../../src/tickets/names.ts";
import { ids, snowflake } from "./fake-discord.ts";
import type { History } from "./history.ts";
import { designQuestion, noteDecision } from "./referee.ts";
import { type Message, type Nature, type Question, Report, serialsIn, team, winnerOf } from "./truth.ts";

type Member = (typeof team)[number];

/** What players and the team can do. Each act goes into the truth only once it has really happened. */
export class People {
  readonly #history: History;
  #serial = 0;

  constructor(history: History) {
    this.#history = history;
  }

  report(topic: string, nature: Nature, tone: string) {
    const { reports } = this.#history.truth;
    const id = snowflake();
    const report = new Report({ id, name: `${topic}${reports.length + 1}`, owner: snowflake(), topic, nature });
    reports.push(report);
    report.messages.push({ id, author: report.owner, text: this.#words(report, `opens (${nature})`, tone) });
    this.#event(report, false);
  }

  reply(report: Report, bystander: boolean, tone: string) {
    const text = this.#words(report, bystander ? "gets a bystander's reply" : "gets its reporter's reply", tone);
    report.messages.push({ id: snowflake(), author: bystander ? "21" : report.owner, text });
    this.#event(report, false);
  }

  edit(report: Report, message: Message, tone: string) {
    message.text = this.#words(report, `has ${serialsIn(message.text)} edited`, tone);
    message.editedAt = new Date().toISOString();
    this.#event(report, true);
  }

  delete(report: Report, message?: Message) {
    this.#say(`${report.name} loses ${message ? serialsIn(message.text) : "its thread"}`);
    if (message) report.messages.splice(report.messages.indexOf(message), 1);
    else report.deleted = true;
    this.#event(report, true);
  }

  note(report: Report, by: Member, words: string, how: "by topic" | "by id" | "in its thread") {
    const { truth, discord } = this.#history;
    const ticket = this.#history.ticketOf(report);
    this.#say(`${by.handle} writes of ${report.name}, ${how}: ${words}`);
    const text = `${words} ${{ "by topic": report.topic, "by id": labelOf(ticket), "in its thread": "it" }[how]}`;
    (how === "in its thread" ? report.messages : discord.teamTalk).push({ id: snowflake(), author: by.id, text });
    if (how === "in its thread") this.#event(report, false);
    if (!words.includes("Do not")) return;
    truth.count("objections");
    const objection = { topic: report.topic, by: by.id, at: truth.now() };
    (how === "by topic" ? truth.topicObjections : report.objections).push(objection);
  }

  vote(report: Report, question: Question, by: Member, choice: string) {
    const args = [...question.address, String(question.version), choice];
    return this.#history.press(
      `${by.handle} votes ${question.options[choice] ?? choice} on ${report.name}: ${question.text}`,
      (bot) => vote.run({ bot, by, link: "", args }),
      () =>
        this.#recount(report, question, () => {
          if (question.votes.get(by.id)?.choice !== choice)
            question.votes.set(by.id, { choice, at: this.#history.truth.now() });
        }),
    );
  }

  reword(report: Report, question: Question, by: Member) {
    const args = [...question.address, String(question.version)];
    const text = `${designQuestion} Take ${question.version + 2}.`;
    return this.#history.press(
      `${by.handle} rewords ${report.name}: ${question.text}`,
      (bot) =>
        bot.voting.reword(clickOf({ bot, by, link: "", args }), text).catch((error) => {
          // A second press, after a crash, finds that the first one went through.
          if (!(error instanceof UserError && /has been reworded/.test(error.message))) throw error;
        }),
      () =>
        this.#recount(report, question, () => {
          question.version++;
          question.votes.clear();
        }),
    );
  }

  control(report: Report, by: Member, name: string) {
    const [control, done] = {
      hold: [controls.hold, () => report.holders.add(by.id)],
      "lift hold": [controls.liftHold, () => report.holders.delete(by.id)],
      retry: [controls.retry, () => Object.assign(report, { handsOff: undefined, failures: 0 })],
      "take over": [controls.takeOver, () => Object.assign(report, { handsOff: "taken over" })],
      close: [controls.close("No."), () => Object.assign(report, { handsOff: "closed" }).once.add("closed")],
      raise: [controls.setSeverity("P1"), () => Object.assign(report, { raised: true }).once.add("for people")],
      lower: [controls.setSeverity("P2"), () => {}],
      "lift cap": [controls.liftCap, () => {}],
    }[name];
    return this.#history.press(
      `${by.handle} presses ${name} on ${report.name}`,
      (bot) => controls.applyControl(bot.studio.ledger, this.#history.ticketOf(report), by, control),
      done,
    );
  }

  /** The team rules on the wording that the quarantine card shows. */
  async rule(message: Message, ruling: "released" | "dismissed") {
    const { store, truth, models } = this.#history;
    const shown = and(stillFlagged(), eq(posts.id, message.id));
    const [card] = await store.db.select({ id: flags.id, text: posts.text }).from(flags).innerJoin(posts, shown);
    if (!card) return;
    // After an edit whose event was lost, these are the old words, and a ruling on them must change nothing.
    const [serial] = serialsIn(card.text);
    const current = serialsIn(message.text).includes(serial);
    // The bot may act on a ruling before it has answered the click.
    if (current && ruling === "released") models.clear(serial);
    else if (current) truth.dismissed.add(serial).add(message.id);
    await this.#history.press(`the team rules on ${serial}: ${ruling}`, (bot) =>
      flag.run({ bot, by: team[0], args: [String(card.id), ruling] }),
    );
  }

  pauseOrResume() {
    const { truth } = this.#history;
    const command = truth.paused ? resume : pause;
    return this.#history.press(
      command.name,
      (bot) => command.run({ bot, by: team[0] }),
      () => Object.assign(truth, { paused: command === pause }),
    );
  }

  stop() {
    return this.#history.press("stop", (bot) => stop.run({ bot, by: team[0] }));
  }

  #recount(report: Report, question: Question, change: () => void) {
    const before = winnerOf(question);
    change();
    const now = winnerOf(question);
    if (now && now !== before) this.#history.truth.count("decisions");
    if (before && now !== before) this.#history.truth.count("reversals");
    noteDecision(report, question);
  }

  #words(report: Report, what: string, tone: string) {
    const serial = `words-${++this.#serial}`;
    report.once.add(serial);
    if (/P1|payments/.test(tone)) report.once.add("for people");
    this.#say(`${report.name} ${what}: ${serial} ${tone}`);
    return `${serial} ${tone}`.trim();
  }

  #event({ id }: Report, whole: boolean) {
    const { life, dice, faulty } = this.#history;
    if (faulty && dice.odds(0.1)) this.#say("    its event is lost");
    else life.bot.background("look", lookAt(life.bot, ids.guild, id, whole));
  }

  #say(step: string) {
    this.#history.truth.steps.push(step);
  }
}
