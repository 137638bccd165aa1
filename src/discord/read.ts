import {
  type APIMessage,
  type APIThreadChannel,
  DiscordAPIError,
  MessageType,
  type REST,
  type RESTGetAPIChannelThreadsArchivedPublicResult,
  type RESTGetAPIGuildThreadsResult,
  RESTJSONErrorCodes,
  Routes,
  SnowflakeUtil,
} from "discord.js";
import { digest } from "../platform/digest.ts";

/** Reads go straight to REST: discord.js's caches return stale threads and swallow events for what they hold. */

export interface Channel {
  id: string;
  parentId: string;
  ownerId: string;
  name: string;
  archived: boolean;
  locked: boolean;
  archivedAt: string;
  tags: string[];
  lastMessageId: string;
  /** Differs when a message came or went, or the title changed. An edit leaves no trace in a listing. */
  hint: string;
}

export function channelFrom(raw: APIThreadChannel): Channel {
  return {
    id: raw.id,
    parentId: raw.parent_id ?? "",
    ownerId: raw.owner_id ?? "",
    name: raw.name ?? "",
    archived: raw.thread_metadata?.archived ?? false,
    locked: raw.thread_metadata?.locked ?? false,
    archivedAt: raw.thread_metadata?.archive_timestamp ?? "",
    tags: raw.applied_tags ?? [],
    lastMessageId: raw.last_message_id ?? "0",
    hint: digest(raw.last_message_id, raw.message_count, raw.name),
  };
}

export function isGone(error: unknown): boolean {
  const gone: (string | number)[] = [RESTJSONErrorCodes.UnknownChannel, RESTJSONErrorCodes.UnknownMessage];
  return error instanceof DiscordAPIError && gone.includes(error.code);
}

export function createdAt(id: string): Date {
  return new Date(SnowflakeUtil.timestampFrom(id));
}

export function writtenByAPerson(message: APIMessage): boolean {
  return !message.author.bot && !message.webhook_id && [MessageType.Default, MessageType.Reply].includes(message.type);
}

export async function readChannel(rest: REST, id: string): Promise<Channel> {
  return channelFrom((await rest.get(Routes.channel(id))) as APIThreadChannel);
}

export async function activeThreads(rest: REST, guild: string): Promise<Channel[]> {
  const { threads } = (await rest.get(Routes.guildActiveThreads(guild))) as RESTGetAPIGuildThreadsResult;
  return (threads as APIThreadChannel[]).map(channelFrom);
}

/** Most recently archived first, back to the time `since`. */
export async function archivedThreads(rest: REST, route: `/${string}`, since: string | undefined): Promise<Channel[]> {
  const found = new Map<string, Channel>();
  const query = new URLSearchParams({ limit: "100" });
  for (;;) {
    const page = (await rest.get(route, { query })) as RESTGetAPIChannelThreadsArchivedPublicResult;
    const threads = (page.threads as APIThreadChannel[]).map(channelFrom);
    const wanted = threads.filter((thread) => !since || Date.parse(thread.archivedAt) >= Date.parse(since));
    for (const thread of wanted) found.set(thread.id, thread);
    const last = threads.at(-1);
    if (!page.has_more || !last || wanted.length < threads.length) return [...found.values()];
    query.set("before", last.archivedAt);
  }
}

export interface History {
  /** Oldest first. */
  messages: APIMessage[];
  /** Any message with this id or a later one that is not in the list has been deleted. */
  from: bigint;
}

/** A channel's newest messages: one page, and more while they are newer than `backTo`. */
export async function readHistory(
  rest: REST,
  channelId: string,
  backTo: bigint,
  pages: number = Infinity,
): Promise<History> {
  const messages: APIMessage[] = [];
  const query = new URLSearchParams({ limit: "100" });
  for (let read = 1; ; read++) {
    const page = (await rest.get(Routes.channelMessages(channelId), { query })) as APIMessage[];
    messages.push(...page);
    const oldest = page.length < 100 ? 0n : BigInt(page.at(-1)?.id ?? 0);
    if (oldest <= backTo || read >= pages) return { messages: messages.reverse(), from: oldest };
    query.set("before", String(oldest));
  }
}

/** The smallest id that a message from this time could have. */
export function idAt(time: Date): bigint {
  return BigInt(Math.max(0, time.getTime() - Number(SnowflakeUtil.epoch))) << 22n;
}
