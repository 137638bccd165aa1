import { randomUUID } from "node:crypto";
import type { Guild } from "./guild.ts";
import { permissionsOf } from "./permissions.ts";
import type { Choice } from "./schemas/command.ts";
import type { Modal } from "./schemas/message.ts";
import { snowflake } from "./snowflake.ts";
import type { Channel, Message, User } from "./types.ts";
import { wireChannel, wireMember, wireMessage } from "./wire.ts";

export const InteractionType = { command: 2, component: 3, autocomplete: 4, modal: 5 };

interface Opening {
  type: number;
  user: User;
  channel: Channel;
  data: object;
  /** The command, as typed. */
  name?: string;
  /** The message whose component was used. */
  source?: Message;
}

/** One use of a command, component or modal, and what the bot did about it. */
export class Interaction {
  readonly id: string = snowflake();
  readonly token: string = randomUUID();
  readonly opening: Opening;
  /** From the click to the bot's first answer. */
  ackMs: number | null = null;
  /** Every message that the bot sent or updated in answer. A "thinking…" placeholder does not count. */
  readonly responses: Message[] = [];
  /** The message that `@original` names. */
  original?: Message;
  shownModal?: Modal;
  shownChoices?: Choice[];
  readonly #guild: Guild;
  readonly #sentAt: number = performance.now();

  constructor(guild: Guild, opening: Opening) {
    this.#guild = guild;
    this.opening = opening;
    guild.interactions.set(this.token, this);
    guild.publish({ name: "INTERACTION_CREATE", data: () => this.#wire() });
    setTimeout(() => guild.changed(), guild.portal.answerMs + 50).unref();
  }

  get ageMs(): number {
    return performance.now() - this.#sentAt;
  }

  get missed(): boolean {
    return this.ackMs === null && this.ageMs > this.#guild.portal.answerMs;
  }

  /** Resolves with `ackMs`. Like the promises below, it rejects if the bot misses Discord's deadline. */
  get acknowledged(): Promise<number> {
    return this.#awaited(() => this.ackMs ?? undefined);
  }

  /** The first of `responses`. It stays pending if the bot defers and then says nothing through this interaction. */
  get reply(): Promise<Message> {
    return this.#awaited(() => {
      if (this.shownModal) throw new Error(`The bot answered with the modal "${this.shownModal.title}".`);
      return this.responses[0];
    });
  }

  get modal(): Promise<Modal> {
    return this.acknowledged.then(() => {
      if (!this.shownModal)
        throw new Error(`The bot showed no modal. It said: ${this.responses[0]?.text ?? "nothing"}`);
      return this.shownModal;
    });
  }

  get choices(): Promise<Choice[]> {
    return this.#awaited(() => this.shownChoices);
  }

  #awaited<T>(find: () => T | undefined): Promise<T> {
    return this.#guild.when(() => {
      if (this.missed) throw new Error("The application did not respond.");
      return find();
    });
  }

  #wire(): object {
    const guild = this.#guild;
    const { type, user, channel, data, source } = this.opening;
    return {
      id: this.id,
      token: this.token,
      type,
      data,
      version: 1,
      application_id: guild.bot.id,
      channel_id: channel.id,
      channel: wireChannel(guild, channel),
      member: { ...wireMember(user), permissions: String(permissionsOf(guild, user, channel)) },
      message: source && wireMessage(guild, source),
      app_permissions: String(permissionsOf(guild, guild.bot, channel)),
      locale: "en-US",
      guild_locale: "en-US",
      context: 0,
      entitlements: [],
      authorizing_integration_owners: { 0: guild.id },
      attachment_size_limit: 10 * 2 ** 20,
    };
  }
}
