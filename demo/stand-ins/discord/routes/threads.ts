import { z } from "zod";
import type { Guild } from "../guild.ts";
import { addMessage } from "../messages.ts";
import { botNeeds, can, visibleChannel } from "../permissions.ts";
import { invalid, parse, RateLimited, Refusal } from "../refusal.ts";
import { messageBody } from "../schemas/message.ts";
import { filled, id, pageSize } from "../schemas/values.ts";
import { noteRename, openThread } from "../text-threads.ts";
import { activeThreads, addThread, changeThread, joinThread, removeThread } from "../threads.ts";
import { type Channel, ChannelType, type Thread } from "../types.ts";
import { wireChannel, wireMessage, wireThreadList } from "../wire.ts";
import type { ApiRequest, Routes } from "./route.ts";

const activeLimit = 1000;
const renameWindowMs = 600_000;
const requireTag = 1 << 4;

const change = z.object({
  name: filled(100).optional(),
  archived: z.boolean().optional(),
  locked: z.boolean().optional(),
  auto_archive_duration: z.literal([60, 1440, 4320, 10080]).optional(),
  applied_tags: z.array(id).max(5).optional(),
});
const creation = change.extend({ name: filled(100), type: z.literal([11, 12]).default(12) });
const post = creation.extend({ message: messageBody });
const page = z.object({ before: z.iso.datetime({ offset: true }).optional(), limit: pageSize(2, 100, 50) });

export const threadRoutes: Routes = {
  "GET /guilds/:guild/threads/active": ({ guild }) => wireThreadList(guild, activeThreads(guild)),
  "GET /channels/:channel/threads/archived/public": (request, id) =>
    listArchived(request, id, ChannelType.publicThread),
  "GET /channels/:channel/threads/archived/private": (request, id) =>
    listArchived(request, id, ChannelType.privateThread),

  "POST /channels/:channel/threads": (request, channelId) => {
    const { guild, body } = request;
    const parent = visibleChannel(guild, channelId);
    needRoom(guild);
    if (parent.type === ChannelType.forum) return createPost(request, parent);
    const { name, type, auto_archive_duration: autoArchiveMinutes } = parse(creation, body);
    botNeeds(guild, type === ChannelType.publicThread ? "CreatePublicThreads" : "CreatePrivateThreads", parent);
    return wireChannel(guild, openThread(guild, parent, guild.bot, { name, type, autoArchiveMinutes }));
  },

  "POST /channels/:channel/messages/:message/threads": ({ guild, body }, channelId, messageId) => {
    const parent = visibleChannel(guild, channelId);
    const { name, auto_archive_duration: autoArchiveMinutes } = parse(creation, body);
    botNeeds(guild, "CreatePublicThreads", parent);
    needRoom(guild);
    const from = guild.message(parent, messageId);
    return wireChannel(guild, openThread(guild, parent, guild.bot, { name, autoArchiveMinutes }, from));
  },

  "PUT /channels/:channel/thread-members/:user": ({ guild }, channelId, user) => {
    const thread = guild.thread(visibleChannel(guild, channelId));
    const userId = user === "@me" ? guild.bot.id : user;
    if (thread.archived) throw new Refusal("archived");
    if (!guild.users.get(userId)?.inGuild) throw new Refusal("unknownMember");
    joinThread(guild, thread, userId);
  },

  "DELETE /channels/:channel": ({ guild }, channelId) => {
    const thread = guild.thread(visibleChannel(guild, channelId));
    botNeeds(guild, "ManageThreads", thread);
    removeThread(guild, thread);
    return wireChannel(guild, thread);
  },
};

function listArchived({ guild, query }: ApiRequest, channelId: string, type: number): object {
  const parent = visibleChannel(guild, channelId);
  const { before, limit } = parse(page, query);
  const hidden = type === ChannelType.privateThread;
  if (hidden && parent.type !== ChannelType.text) throw new Refusal("wrongChannelType");
  if (!can(guild, guild.bot, "ReadMessageHistory", parent)) throw new Refusal("noAccess");
  if (hidden && !can(guild, guild.bot, "ManageThreads", parent)) throw new Refusal("noAccess");

  const cursor = before ? Date.parse(before) * 1000 + Number(/\.\d{3}(\d{3})/.exec(before)?.[1] ?? 0) : Infinity;
  const older = guild
    .threads()
    .filter((one) => one.parentId === parent.id && one.type === type && one.archived && one.archiveMicros < cursor)
    .sort((a, b) => b.archiveMicros - a.archiveMicros);
  return { ...wireThreadList(guild, older.slice(0, limit)), has_more: older.length > limit };
}

function createPost({ guild, body, files }: ApiRequest, forum: Channel): object {
  const { name, message, applied_tags: appliedTags = [] } = parse(post, body);
  botNeeds(guild, "SendMessages", forum);
  if (forum.flags & requireTag && appliedTags.length === 0) throw new Refusal("tagRequired");
  checkTags(guild, forum, [], appliedTags);
  const thread = addThread(guild, forum, guild.bot, { name, appliedTags });
  const starter = addMessage(guild, thread, guild.bot, { ...message, files }, { id: thread.id });
  return { ...wireChannel(guild, thread), message: wireMessage(guild, starter) };
}

export function patchThread(guild: Guild, thread: Thread, body: unknown): object {
  const given = parse(change, body);
  const { name, archived, locked, applied_tags: appliedTags, auto_archive_duration: autoArchiveMinutes } = given;
  if (thread.archived && archived !== false) throw new Refusal("archived");
  const onlyUnarchives = archived === false && Object.keys(given).length === 1;
  if (thread.locked || locked || !(onlyUnarchives || thread.ownerId === guild.bot.id)) {
    botNeeds(guild, "ManageThreads", thread);
  } else if (thread.archived) botNeeds(guild, "SendMessages", thread);
  if (thread.archived) needRoom(guild);
  if (appliedTags) checkTags(guild, guild.channel(thread.parentId), thread.appliedTags, appliedTags);

  const renamed = name !== undefined && name !== thread.name;
  if (renamed) {
    const waitMs = (thread.renamedAt.at(-2) ?? 0) + renameWindowMs - Date.now();
    if (waitMs > 0) throw new RateLimited(waitMs / 1000);
    thread.renamedAt.push(Date.now());
  }
  changeThread(guild, thread, { name, archived, locked, appliedTags, autoArchiveMinutes });
  if (renamed && !thread.archived) noteRename(guild, thread, guild.bot);
  return wireChannel(guild, thread);
}

function checkTags(guild: Guild, forum: Channel, before: string[], after: string[]): void {
  const unknown = after.find((tagId) => !forum.availableTags.some(({ id }) => id === tagId));
  if (unknown) throw invalid("applied_tags", `${unknown} is not a tag of this forum`);
  const changed = forum.availableTags.filter(({ id }) => before.includes(id) !== after.includes(id));
  if (changed.some(({ moderated }) => moderated)) botNeeds(guild, "ManageThreads", forum);
}

export function needRoom(guild: Guild): void {
  if (guild.threads().filter(({ archived }) => !archived).length >= activeLimit) throw new Refusal("tooManyThreads");
}
