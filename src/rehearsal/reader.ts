import { Client, DefaultRestOptions, DiscordAPIError, type RESTOptions, Routes } from "discord.js";
import type { Config } from "../config/load.ts";
import { needSecret } from "../config/secrets.ts";
import { activeThreads, archivedThreads, type Channel, createdAt, readHistory } from "../discord/read.ts";
import { Server } from "../discord/server.ts";
import { messageOf, UserError } from "../platform/user-error.ts";

const lookBackDays = [7, 90, 730, undefined];

const onlyReads: RESTOptions["makeRequest"] = (url, request) => {
  if (request.method !== "GET") throw new Error(`A rehearsal only reads, so it will not ${request.method} ${url}.`);
  return DefaultRestOptions.makeRequest(url, request);
};

/** The Discord server over REST alone. It never logs in to the gateway, so the real bot can run meanwhile. */
export class Reader extends Server {
  constructor({ settings, secrets }: Config<"discord" | "team">) {
    super(new Client({ intents: [], rest: { api: settings.discord.apiUrl, makeRequest: onlyReads } }), settings);
    this.rest.setToken(needSecret(secrets, "DISCORD_TOKEN"));
  }

  /** Only the gateway describes permissions. `newest` tries each forum instead. */
  override needHistory(): void {}

  /** The forums' newest threads, archived ones too, oldest first. */
  async newest(wanted: number): Promise<Channel[]> {
    try {
      const threads = await this.#list(wanted);
      for (const [, id] of this.forums) await this.#needText(threads.filter(({ parentId }) => parentId === id));
      return threads;
    } catch (error) {
      if (error instanceof UserError) throw error;
      const what = error instanceof DiscordAPIError ? "refused to list" : "did not answer for";
      throw new UserError(`Discord ${what} the forums: ${messageOf(error)}. Run \`bugbot doctor\`.`);
    }
  }

  async #list(wanted: number): Promise<Channel[]> {
    const active = await activeThreads(this.rest, this.settings.guild);
    const found = new Map(active.filter(({ parentId }) => this.forumOf(parentId)).map((each) => [each.id, each]));
    // Archives are sorted by when a thread was archived, which is never before it was opened.
    for (const days of lookBackDays) {
      const since = new Date(days ? Date.now() - days * 86_400_000 : 0);
      for (const [, id] of this.forums) {
        const archived = await archivedThreads(this.rest, Routes.channelThreads(id, "public"), since.toISOString());
        for (const thread of archived) found.set(thread.id, thread);
      }
      if ([...found.keys()].filter((id) => createdAt(id) >= since).length >= wanted) break;
    }
    return [...found.values()].sort((a, b) => Number(BigInt(a.id) - BigInt(b.id))).slice(-wanted);
  }

  /** Without the permission or the intent, Discord gives no error: it lists no messages, or blank ones. */
  async #needText(threads: Channel[]): Promise<void> {
    for (const { id } of threads) {
      const { messages } = await readHistory(this.rest, id, 0n, 1);
      if (messages.some(({ author, content, attachments }) => !author.bot && (content || attachments.length > 0)))
        return;
    }
    if (threads.length === 0) return;
    throw new UserError(
      `Discord shows no text in the ${this.forumOf(threads[0]?.parentId)} forum. The bot needs Read Message History there, and the Message Content intent. Run \`bugbot doctor\`.`,
    );
  }
}
