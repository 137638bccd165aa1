import type { Guild } from "./guild.ts";
import { sees } from "./permissions.ts";
import { oldestFirst, snowflake, timeOf } from "./snowflake.ts";
import { type Channel, ChannelType, type Thread, type User } from "./types.ts";
import { wireBotInThread, wireChannel } from "./wire.ts";

let stamps = 0;

/** Discord's archive times have microseconds, which a cursor cut to milliseconds gets wrong. */
function micros(at: Date): number {
  return at.getTime() * 1000 + (stamps++ % 1000);
}

export type ThreadChange = Partial<Pick<Thread, "name" | "archived" | "locked" | "appliedTags" | "autoArchiveMinutes">>;

export function addThread(
  guild: Guild,
  parent: Channel,
  owner: User,
  details: ThreadChange & { name: string; id?: string; type?: number },
): Thread {
  const id = details.id ?? snowflake();
  const inForum = parent.type === ChannelType.forum;
  const thread: Thread = guild.addChannel({
    id,
    type: details.type ?? ChannelType.publicThread,
    name: details.name,
    parentId: parent.id,
    ownerId: owner.id,
    appliedTags: details.appliedTags ?? [],
    archived: false,
    locked: false,
    archiveMicros: micros(timeOf(id)),
    autoArchiveMinutes: details.autoArchiveMinutes ?? 4320,
    members: new Set([owner.id]),
    awaitingStarter: inForum,
    renamedAt: [],
  });
  if (inForum) noteNewest(parent, id);
  guild.publish({
    name: "THREAD_CREATE",
    channel: thread,
    data: () => ({ ...wireChannel(guild, thread), newly_created: true }),
  });
  return thread;
}

export function noteNewest(channel: Channel, id: string): void {
  if (BigInt(id) > BigInt(channel.lastMessageId ?? 0)) channel.lastMessageId = id;
}

export function changeThread(guild: Guild, thread: Thread, change: ThreadChange, at: Date = new Date()): void {
  const { archived = thread.archived, autoArchiveMinutes = thread.autoArchiveMinutes } = change;
  if (archived !== thread.archived || autoArchiveMinutes !== thread.autoArchiveMinutes)
    thread.archiveMicros = micros(at);
  const { name = thread.name, locked = thread.locked, appliedTags = thread.appliedTags } = change;
  Object.assign(thread, { name, archived, locked, appliedTags, autoArchiveMinutes });
  guild.publish({ name: "THREAD_UPDATE", channel: thread, data: () => wireChannel(guild, thread) });
}

export function joinThread(guild: Guild, thread: Thread, userId: string): void {
  if (thread.members.has(userId)) return;
  thread.members.add(userId);
  if (userId !== guild.bot.id) return;
  guild.publish({
    name: "THREAD_CREATE",
    channel: thread,
    data: () => ({ ...wireChannel(guild, thread), member: wireBotInThread(guild, thread) }),
  });
}

export function removeThread(guild: Guild, thread: Thread): void {
  thread.deleted = true;
  const { id, parentId, type } = thread;
  guild.publish({ name: "THREAD_DELETE", channel: thread, data: () => ({ id, parent_id: parentId, type }) });
}

/** Those that the bot can see, newest first. */
export function activeThreads(guild: Guild): Thread[] {
  const active = guild.threads().filter((thread) => !thread.archived && sees(guild, guild.bot, thread));
  return active.sort(oldestFirst).reverse();
}
