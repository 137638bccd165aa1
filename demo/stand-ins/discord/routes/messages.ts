import { z } from "zod";
import type { Guild } from "../guild.ts";
import { addMessage, type Draft, editMessage, removeMessage } from "../messages.ts";
import { botNeeds, can, visibleChannel } from "../permissions.ts";
import { invalid, parse, Refusal } from "../refusal.ts";
import { messageBody } from "../schemas/message.ts";
import { id, pageSize } from "../schemas/values.ts";
import { timeOf } from "../snowflake.ts";
import { type Channel, ChannelType, isSystem, isThread, type Message, MessageFlag } from "../types.ts";
import { wireMessage } from "../wire.ts";
import type { ApiRequest, Routes } from "./route.ts";
import { needRoom } from "./threads.ts";

const cursor = id.transform(BigInt).optional();
const page = z
  .object({ before: cursor, after: cursor, around: cursor, limit: pageSize(1, 100, 50) })
  .refine((given) => Object.keys(given).length <= 2, "before, after and around exclude each other");

export const messageRoutes: Routes = {
  "GET /channels/:channel/messages": ({ guild, query }, channelId) => {
    const channel = visibleChannel(guild, channelId);
    const wanted = parse(page, query);
    if (!can(guild, guild.bot, "ReadMessageHistory", channel)) return [];
    const present = channel.messages.filter(({ deleted }) => !deleted);
    return pageOf(present, wanted)
      .reverse()
      .map((message) => wireMessage(guild, message));
  },

  "GET /channels/:channel/messages/:message": ({ guild }, channelId, messageId) => {
    const channel = visibleChannel(guild, channelId);
    if (!can(guild, guild.bot, "ReadMessageHistory", channel)) throw new Refusal("noAccess");
    return wireMessage(guild, guild.message(channel, messageId));
  },

  "POST /channels/:channel/messages": (request, channelId) => {
    const { guild } = request;
    const channel = visibleChannel(guild, channelId);
    const draft = draftOf(request);
    checkOpen(guild, channel);
    checkExtras(guild, channel, draft);
    const nonce = draft.nonce ?? undefined;
    const flags = (draft.flags ?? 0) & (MessageFlag.suppressEmbeds | MessageFlag.silent);
    const message =
      sentBefore(guild, draft) ??
      addMessage(guild, channel, guild.bot, draft, { nonce, flags, replyTo: repliedTo(guild, channel, draft) });
    if (nonce !== undefined) guild.nonces.set(String(nonce), message);
    return { ...wireMessage(guild, message), nonce };
  },

  "PATCH /channels/:channel/messages/:message": (request, channelId, messageId) => {
    const { guild } = request;
    const channel = visibleChannel(guild, channelId);
    const message = guild.message(channel, messageId);
    const draft = draftOf(request);
    if (message.author !== guild.bot) throw new Refusal("notAuthor");
    if (isSystem(message)) throw new Refusal("systemMessage");
    checkLock(guild, channel);
    checkExtras(guild, channel, draft);
    editMessage(guild, message, draft);
    return wireMessage(guild, message);
  },

  "DELETE /channels/:channel/messages/:message": ({ guild }, channelId, messageId) => {
    const channel = visibleChannel(guild, channelId);
    const message = guild.message(channel, messageId);
    if (message.author !== guild.bot) botNeeds(guild, "ManageMessages", channel);
    // The documentation allows this, but it has been seen refused. A bot must survive the harsher of the two.
    if (isThread(channel) && channel.archived) throw new Refusal("archived");
    removeMessage(guild, message);
  },

  "POST /channels/:channel/typing": ({ guild }, channelId) => checkOpen(guild, visibleChannel(guild, channelId)),
};

export function draftOf({ body, files }: Pick<ApiRequest, "body" | "files">): Draft {
  return { ...parse(messageBody, body), files };
}

function pageOf(messages: Message[], { before, after, around, limit }: z.output<typeof page>): Message[] {
  if (after !== undefined) return messages.filter(({ id }) => BigInt(id) > after).slice(0, limit);
  if (around === undefined)
    return messages.filter(({ id }) => before === undefined || BigInt(id) < before).slice(-limit);
  const start = Math.max(0, messages.filter(({ id }) => BigInt(id) < around).length - Math.floor(limit / 2));
  return messages.slice(start, start + limit);
}

function checkOpen(guild: Guild, channel: Channel): void {
  if (!isThread(channel) && channel.type !== ChannelType.text) throw new Refusal("notText");
  botNeeds(guild, isThread(channel) ? "SendMessagesInThreads" : "SendMessages", channel);
  if (!isThread(channel)) return;
  if (channel.awaitingStarter) throw new Refusal("noStarterYet");
  if (channel.archived && channel.locked) throw new Refusal("archived");
  checkLock(guild, channel);
  if (channel.archived) needRoom(guild);
}

function checkLock(guild: Guild, channel: Channel): void {
  if (isThread(channel) && channel.locked && !can(guild, guild.bot, "ManageThreads", channel))
    throw new Refusal("locked");
}

function checkExtras(guild: Guild, channel: Channel, draft: Draft): void {
  if (draft.embeds?.length) botNeeds(guild, "EmbedLinks", channel);
  if (draft.files?.length) botNeeds(guild, "AttachFiles", channel);
}

/** A nonce belongs to its author, not to a channel. */
function sentBefore(guild: Guild, { nonce, enforce_nonce }: Draft): Message | undefined {
  const first = enforce_nonce ? guild.nonces.get(String(nonce)) : undefined;
  if (!first || Date.now() - timeOf(first.id).getTime() > guild.portal.nonceMs) return undefined;
  if (first.deleted) throw new Refusal("unknownMessage");
  return first;
}

function repliedTo(guild: Guild, channel: Channel, { message_reference: reference }: Draft): Message | undefined {
  if (!reference) return undefined;
  if (!can(guild, guild.bot, "ReadMessageHistory", channel)) throw new Refusal("replyWithoutHistory");
  const target = channel.messages.find(({ id, deleted }) => id === reference.message_id && !deleted);
  if (!target && reference.fail_if_not_exists) throw invalid("message_reference", "Unknown message");
  if (target && isSystem(target)) throw invalid("message_reference", "Cannot reply to a system message");
  return target;
}
