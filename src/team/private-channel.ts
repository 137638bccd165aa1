import { DiscordAPIError, RESTJSONErrorCodes, Routes, ThreadAutoArchiveDuration } from "discord.js";
import { eq, inArray, like, or } from "drizzle-orm";
import { discordLimits, discordLink } from "../discord/components.ts";
import { isGone, readChannel } from "../discord/read.ts";
import type { Server } from "../discord/server.ts";
import { edit, findSent, gistOf, type Message, post, wasFiltered } from "../discord/speak.ts";
import { digest } from "../platform/digest.ts";
import { clip, firstLine } from "../platform/text.ts";
import { Turns } from "../platform/turns.ts";
import { UserError } from "../platform/user-error.ts";
import { cards } from "../store/schema.ts";
import type { Db } from "../store/store.ts";

export type { Message };

type Card = typeof cards.$inferSelect;

/** Everything that the bot shows the team. A card is one message, posted once for its key and then edited in place. */
export class PrivateChannel {
  readonly #db: Db;
  readonly #server: Server;
  readonly #turns = new Turns();

  constructor(db: Db, server: Server) {
    this.#db = db;
    this.#server = server;
  }

  /** Posts or edits the card, and returns its message id. An unchanged card costs no request unless `verify` is set. */
  async show(key: string, message: Message, where: { thread?: string; verify?: boolean } = {}): Promise<string> {
    const shown = digest(message.content, message.components);
    try {
      return await this.#show(key, message, shown, where);
    } catch (error) {
      // A card can quote a stranger, and the team still needs its first line and its buttons.
      if (!wasFiltered(error)) throw error;
      const content = `${firstLine(message.content)}\nDiscord's filter refused the rest of this message.`;
      return this.#show(key, { ...message, content }, shown, where);
    }
  }

  #show(
    key: string,
    message: Message,
    shown: string,
    { thread, verify }: { thread?: string; verify?: boolean },
  ): Promise<string> {
    return this.#turns.take(key, async () => {
      this.needPrivacy();
      const fitted = { ...message, content: clip(message.content, discordLimits.content) };
      const channelId = thread ?? this.#server.settings.botChannel;
      const card = await this.#recovered(key, channelId);
      if (card?.discordId) {
        if (card.shown === shown && !verify) return card.discordId;
        if (await this.#edit(card.channelId, card.discordId, fitted)) {
          await this.#db.update(cards).set({ shown }).where(eq(cards.key, key));
          return card.discordId;
        }
      }
      // A card that was deleted needs a new nonce, while one that was cut short keeps its own.
      const at = card && !card.discordId ? card.at : new Date();
      const intent = { channelId, discordId: null, shown: "", gist: gistOf(fitted.content), at };
      await this.#db
        .insert(cards)
        .values({ key, ...intent })
        .onConflictDoUpdate({ target: cards.key, set: intent });
      const discordId = await post(this.#server.rest, channelId, `${key}:${at.getTime()}`, fitted);
      await this.#db.update(cards).set({ discordId, shown }).where(eq(cards.key, key));
      return discordId;
    });
  }

  /** For news that stands as it was first told. */
  async showOnce(key: string, message: Message): Promise<void> {
    const [card] = await this.#db.select().from(cards).where(eq(cards.key, key));
    if (!card?.discordId) await this.show(key, message);
  }

  /** Shows cards in a thread that hangs off another card. A message takes only one thread, so this is safe to repeat. */
  async showThread(
    head: [key: string, message: Message],
    name: string,
    inside: [key: string, message: Message][],
  ): Promise<void> {
    const fill = async (thread: string): Promise<void> => {
      for (const [key, message] of inside) await this.show(key, message, { thread });
    };
    try {
      await fill(await this.show(...head));
    } catch (error) {
      if (!isGone(error)) throw error;
      const thread = await this.show(...head, { verify: true });
      const body = { name: clip(name, 100), auto_archive_duration: ThreadAutoArchiveDuration.OneWeek };
      await this.#server.rest
        .post(Routes.threads(this.#server.settings.botChannel, thread), { body })
        .catch((refusal: unknown) => {
          if (!hasCode(refusal, RESTJSONErrorCodes.ThreadAlreadyCreatedForMessage)) throw refusal;
        });
      await fill(thread);
    }
  }

  /** Where a card is. Buttons are unreliable in an archived thread, so its thread is woken first. */
  async linkTo(key: string): Promise<string | undefined> {
    const [card] = await this.#db.select().from(cards).where(eq(cards.key, key));
    if (!card?.discordId) return undefined;
    if ((await readChannel(this.#server.rest, card.channelId)).archived) await this.#wake(card.channelId);
    return discordLink(this.#server.settings.guild, card.channelId, card.discordId);
  }

  async keysLike(prefix: string): Promise<string[]> {
    return (
      await this.#db
        .select({ key: cards.key })
        .from(cards)
        .where(like(cards.key, `${prefix}%`))
    ).map(({ key }) => key);
  }

  /** Stops tracking a card that will never change again. */
  async retire(key: string): Promise<void> {
    await this.#db.delete(cards).where(eq(cards.key, key));
  }

  /** Someone deleted these messages or threads. The next edit finds that out, and posts the card again. */
  async deleted(ids: string[]): Promise<void> {
    await this.#db
      .update(cards)
      .set({ shown: "" })
      .where(or(inArray(cards.discordId, ids), inArray(cards.channelId, ids)));
  }

  /** For cards that may have been deleted with nobody watching. Each is checked when it is next shown. */
  async doubt(prefixes: string[]): Promise<void> {
    await this.#db
      .update(cards)
      .set({ shown: "" })
      .where(or(...prefixes.map((prefix) => like(cards.key, `${prefix}%`))));
  }

  /** The card, with its message found again if its posting was cut short. */
  async #recovered(key: string, channelId: string): Promise<Card | undefined> {
    const [card] = await this.#db.select().from(cards).where(eq(cards.key, key));
    if (card?.channelId !== channelId) return undefined;
    if (card.discordId) return card;
    const taken = await this.#db.select({ id: cards.discordId }).from(cards).where(eq(cards.gist, card.gist));
    const lost = { gist: card.gist, since: card.at, author: this.#server.selfId, taken: taken.map(({ id }) => id) };
    const discordId = (await findSent(this.#server.rest, channelId, lost)) ?? null;
    if (discordId) await this.#db.update(cards).set({ discordId }).where(eq(cards.key, key));
    return { ...card, discordId };
  }

  /** False if the message is gone. */
  async #edit(channelId: string, messageId: string, message: Message): Promise<boolean> {
    const write = (): Promise<void> => edit(this.#server.rest, channelId, messageId, { components: [], ...message });
    try {
      await write().catch(async (error: unknown) => {
        if (!hasCode(error, RESTJSONErrorCodes.InvalidActionOnArchivedThread)) throw error;
        await this.#wake(channelId);
        await write();
      });
      return true;
    } catch (error) {
      if (isGone(error)) return false;
      throw error;
    }
  }

  async #wake(threadId: string): Promise<void> {
    await this.#server.rest.patch(Routes.channel(threadId), { body: { archived: false } });
  }

  needPrivacy(): void {
    if (this.#server.botChannelIsPrivate()) return;
    throw new UserError(
      `I will not post in <#${this.#server.settings.botChannel}>: everyone can see it, or I cannot. Deny View Channel to @everyone there, and allow it to me.`,
    );
  }
}

function hasCode(error: unknown, code: RESTJSONErrorCodes): boolean {
  return error instanceof DiscordAPIError && error.code === code;
}
