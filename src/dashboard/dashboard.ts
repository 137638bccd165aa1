import { setTimeout as sleep } from "node:timers/promises";
import type { Team } from "../decisions/tally.ts";
import { coalesced } from "../platform/turns.ts";
import type { Studio } from "../studio/studio.ts";
import type { Message, PrivateChannel } from "../team/private-channel.ts";
import { hasOpenDraft } from "../tickets/plan.ts";
import { dashboard, page } from "./board.ts";
import { figuresOf, tallyOf } from "./figures.ts";
import type { Scene } from "./lines.ts";

export const dashboardKey = "dashboard";
/** Discord limits edits to an old message, so changes that come close together share one edit. */
const gatherMs = 400;

/** The one message that the team watches. */
export class Dashboard {
  readonly #studio: Studio;
  readonly #channel: PrivateChannel;
  readonly #team: Team;
  readonly #running: () => Scene["running"];

  constructor(studio: Studio, channel: PrivateChannel, team: Team, running: () => Scene["running"]) {
    this.#studio = studio;
    this.#channel = channel;
    this.#team = team;
    this.#running = running;
  }

  scene(): Scene {
    return {
      team: this.#team,
      drafts: this.#studio.ledger.all().filter(hasOpenDraft),
      openDrafts: this.#studio.settings.limits.openDrafts,
      running: this.#running(),
    };
  }

  async message(): Promise<Message> {
    const figures = await figuresOf(this.#studio);
    return dashboard(this.#studio.ledger.all(), this.scene(), figures);
  }

  async page(number: number): Promise<Message> {
    return page(
      this.#studio.ledger.all(),
      this.scene(),
      await figuresOf(this.#studio),
      await tallyOf(this.#studio),
      number,
    );
  }

  /** Edits it even if nothing changed, which finds out whether it was deleted while the bot was away. */
  async show(): Promise<void> {
    await this.#draw("verify");
  }

  async refresh(): Promise<void> {
    await this.#draw("if-changed");
  }

  readonly #draw = coalesced(async (how: "verify" | "if-changed"): Promise<void> => {
    if (how === "if-changed") await sleep(gatherMs);
    await this.#channel.show(dashboardKey, await this.message(), { verify: how === "verify" });
  });
}
