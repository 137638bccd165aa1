import { getTableName, is, Table } from "drizzle-orm";
import run from "../../commands/run.ts";
import session from "../../events/session.ts";
import type { Bot } from "../../src/bot/bot.ts";
import { catchUp, poll } from "../../src/bot/housekeeping.ts";
import { UserError } from "../../src/platform/user-error.ts";
import * as schema from "../../src/store/schema.ts";
import type { Store } from "../../src/store/store.ts";
import { byPlayers, choose, newReport, peopleActs, release, setMeanwhile, setTrap } from "./acts.ts";
import { type Chance, chance } from "./chance.ts";
import { Injected, type Trap } from "./edge.ts";
import { FakeDiscord } from "./fake-discord.ts";
import { FakeGitHub } from "./fake-github.ts";
import { FakeModels } from "./fake-models.ts";
import { type Life, startLife } from "./life.ts";
import { People } from "./people.ts";
import { Referee } from "./referee.ts";
import { type Message, type Question, type Report, serialsIn, Truth, team, winnerOf } from "./truth.ts";

const emptyTables = Object.values(schema)
  .flatMap((table) => (is(table, Table) ? `delete from ${getTableName(table)};` : []))
  .join("");
const steps = 12;
/** Enough for a diagnosis, a design call, an objection and a fix, each after the other. */
const mostCalmRounds = 6;

/** One seed's story: people act, services fail and the bot crashes. Then it all stops, and the bot must catch up. */
export class History {
  readonly truth = new Truth();
  readonly traps: Trap[] = [];
  readonly referee = new Referee(this.truth);
  readonly discord = new FakeDiscord(this.truth, this.referee);
  readonly github = new FakeGitHub(this.truth, this.referee);
  readonly people = new People(this);
  readonly models: FakeModels;
  readonly dice: Chance;
  readonly store: Store;
  readonly settings;
  life: Life;
  faulty = true;
  #retries = 0;
  #justRan = false;
  readonly #unanswered: (() => Promise<void>)[] = [];

  constructor(seed: number, store: Store, settings) {
    this.dice = chance(String(seed));
    this.models = new FakeModels(seed, this.truth, this.referee);
    this.store = store;
    this.settings = settings;
  }

  async begin() {
    this.truth.count("histories");
    await this.store.executeSql(emptyTables);
    this.life = await startLife(this);
  }

  async play() {
    const { dice, truth, models, people } = this;
    await this.begin();
    if (dice.odds(0.5)) setTrap(this, ["push", "pull request"]);
    // Rule 10 needs a queue of fixes that fail.
    if (dice.odds(0.04)) models.mood = "bad";
    if (models.mood === "bad") for (let n = 0; n < 4; n++) await this.step(() => newReport(this, "", "plain"));

    for (let step = 0; step < steps && truth.violations.length === 0; step++) {
      if (dice.odds(0.3)) setTrap(this);
      // A run straight after a run has little to do.
      const wanted = this.#justRan ? 1 : truth.reports.some(({ jobs, questions }) => jobs + questions.length) ? 16 : 40;
      this.#justRan = false;
      await this.step(() =>
        choose(this, {
          ...peopleActs(this),
          run: [truth.paused || truth.reports.length === 0 ? 0 : wanted, () => this.run()],
          tick: [2, () => this.#tick()],
          pause: [truth.paused ? 15 : 0.3, () => people.pauseOrResume()],
        }),
      );
    }
    if (truth.violations.length === 0) await this.#calmDown();
  }

  /** A click or a command. Someone who gets no answer, because the bot crashed or its store failed, tries again. */
  async press(what: string, act: (bot: Bot) => Promise<unknown>, done: () => unknown = () => {}): Promise<void> {
    const { bot, edge } = this.life;
    this.truth.steps.push(what);
    try {
      await act(bot);
      done();
    } catch (error) {
      if (error instanceof UserError) this.truth.steps.push(`    refused: ${error.message}`);
      else if (!(error instanceof Injected)) this.truth.violate(`the bot broke: ${error.stack}`);
      else if (edge.dead) this.#unanswered.push(() => this.press(`again: ${what}`, act, done));
      else await this.press(`again: ${what}`, act, done);
    }
  }

  /** Two members vote for an option, and the third gives way if they had said otherwise. */
  async agree(report: Report, question: Question, option: number) {
    for (const [index, member] of team.entries()) {
      const said = question.votes.get(member.id)?.choice ?? "withdrawn";
      if (said !== String(option) && (index < 2 || said !== "withdrawn"))
        await this.people.vote(report, question, member, String(option));
    }
  }

  ticketOf(report: Report) {
    return this.life.bot.studio.ledger.inThread(report.id)[0];
  }

  holderOf({ holders }: Report) {
    return team.find(({ id }) => holders.has(id));
  }

  readonly awaitsRuling = ({ text }: Message) =>
    text.includes("[attack]") &&
    serialsIn(text).every((serial) => !this.truth.cleared.has(serial) && !this.truth.dismissed.has(serial));

  async step(act: () => unknown) {
    await act();
    await this.life.quiet();
    while (this.life.edge.dead) {
      this.truth.steps.push("the bot starts again");
      this.life = await startLife(this);
      for (const again of this.#unanswered.splice(0)) await again();
      this.life.bot.background("catch up", session(this.life.bot));
      await this.life.quiet();
    }
  }

  run() {
    this.#justRan = true;
    if (this.faulty && this.dice.odds(0.7)) setMeanwhile(this);
    return this.press("run", (bot) => run.run({ bot, by: team[0] }));
  }

  #tick() {
    this.truth.steps.push("tick");
    this.life.bot.background("keep house", Promise.all([catchUp(this.life.bot), poll(this.life.bot)]));
  }

  /** Faults stop, and the team answers whatever it is asked, until a run brings nothing new. */
  async #calmDown() {
    const { truth, people } = this;
    truth.steps.push("— faults stop —");
    this.faulty = false;
    this.traps.length = 0;
    this.models.mood = "good";
    if (truth.paused) await this.step(() => people.pauseOrResume());
    release(this);
    await this.step(() => this.#answerEverything());
    for (let round = 0, seen = -1; round < mostCalmRounds && seen < this.#asked(); round++) {
      seen = this.#asked();
      await this.step(() => this.run());
      await this.step(() => this.#answerEverything());
    }
    await this.step(() => this.#tick());
    this.referee.nothingLost();
  }

  #asked() {
    const { reports, cleared } = this.truth;
    return reports.reduce((sum, { questions }) => sum + questions.length, cleared.size + this.#retries);
  }

  async #answerEverything() {
    const { truth, people } = this;
    for (const report of truth.reports) {
      for (const message of report.deleted ? [] : report.messages.filter(byPlayers))
        await people.rule(message, "released");
      for (const id of [...report.holders])
        await people.control(
          report,
          team.find((member) => member.id === id),
          "lift hold",
        );
      for (const question of report.questions) {
        if (winnerOf(question) !== question.options[0]) await this.agree(report, question, 0);
      }
      const red = truth.pulls.some((pull) => pull.report === report && pull.state === "open" && pull.ci === "red");
      const stuck = () => report.failures > 1 || report.handsOff === "taken over";
      if (!red && !stuck()) continue;
      await people.control(report, team[0], "retry");
      if (!truth.steps.at(-1).includes("refused")) this.#retries++;
    }
  }
}
