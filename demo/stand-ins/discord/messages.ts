import { attach } from "./attachments.ts";
import type { Guild } from "./guild.ts";
import { can } from "./permissions.ts";
import { Refusal } from "./refusal.ts";
import { type AllowedMentions, embedTexts, type MessageBody } from "./schemas/message.ts";
import { oldestFirst, snowflake, timeOf } from "./snowflake.ts";
import { changeThread, joinThread, noteNewest } from "./threads.ts";
import {
  type Channel,
  isEphemeral,
  isSystem,
  isThread,
  type Message,
  MessageFlag,
  MessageType,
  type Upload,
  type User,
  type Version,
} from "./types.ts";
import { wireMembership, wireMessage } from "./wire.ts";

export type Draft = MessageBody & { files?: Upload[] };
export type Details = Partial<Pick<Message, "id" | "type" | "flags" | "replyTo" | "forward" | "nonce" | "answers">>;

const blank: Version = { content: "", embeds: [], components: [], attachments: [], text: "", pinged: [] };

export function addMessage(guild: Guild, channel: Channel, author: User, draft: Draft, details: Details = {}): Message {
  const message: Message = {
    ...blank,
    ...details,
    id: details.id ?? snowflake(),
    type: details.type ?? (details.replyTo ? MessageType.reply : MessageType.plain),
    flags: details.flags ?? 0,
    channelId: channel.id,
    author,
    versions: [],
    editedAt: null,
    deleted: false,
  };
  revise(guild, message, draft);
  if (isEphemeral(message)) {
    guild.ephemerals.push(message);
    guild.changed();
    return message;
  }
  if (isThread(channel)) {
    if (channel.archived) changeThread(guild, channel, { archived: false }, timeOf(message.id));
    if (message.id === channel.id) channel.awaitingStarter = false;
    for (const id of [author.id, ...message.pinged]) if (guild.users.has(id)) joinThread(guild, channel, id);
  }
  channel.messages.splice(channel.messages.findLastIndex((one) => oldestFirst(one, message) < 0) + 1, 0, message);
  noteNewest(channel, message.id);
  announce(guild, "MESSAGE_CREATE", message);
  return message;
}

export function editMessage(guild: Guild, message: Message, draft: Draft): void {
  const channel = guild.channel(message.channelId);
  if (message.deleted) throw new Refusal("unknownMessage");
  if (isThread(channel) && channel.archived && !isEphemeral(message)) throw new Refusal("archived");
  const { flags } = message;
  revise(guild, message, draft, flags & ~MessageFlag.loading);
  if (typeof draft.flags === "number") {
    message.flags = (message.flags & ~MessageFlag.suppressEmbeds) | (draft.flags & MessageFlag.suppressEmbeds);
  }
  if (!(flags & MessageFlag.loading)) message.editedAt = new Date();
  announce(guild, "MESSAGE_UPDATE", message);
}

export function removeMessage(guild: Guild, message: Message): void {
  message.deleted = true;
  for (const { id } of message.attachments) guild.attachments.delete(id);
  guild.changed();
  if (isEphemeral(message)) return;
  const channel = guild.channel(message.channelId);
  guild.publish({ name: "MESSAGE_DELETE", channel, data: () => ({ id: message.id, channel_id: channel.id }) });
}

export function announce(guild: Guild, name: "MESSAGE_CREATE" | "MESSAGE_UPDATE", message: Message): void {
  guild.changed();
  if (isEphemeral(message)) return;
  const channel = guild.channel(message.channelId);
  guild.publish({
    name,
    channel,
    data: (withContent) => ({
      ...wireMessage(guild, message, withContent),
      member: wireMembership(message.author),
      channel_type: channel.type,
      nonce: name === "MESSAGE_CREATE" ? message.nonce : undefined,
    }),
  });
}

/** A field that the draft leaves out stays as it was; null clears it. */
function revise(guild: Guild, message: Message, draft: Draft, flags: number = message.flags): void {
  const { content = message.content, embeds = message.embeds, components = message.components } = draft;
  const kept = message.attachments.filter(({ id }) => draft.attachments?.some((one) => one.id === id) ?? true);
  const attachments = [...kept, ...attach(guild, message.channelId, draft.files ?? [])];
  const shown = { content: content?.trim() ?? "", embeds: embeds ?? [], components: components ?? [], attachments };
  const empty = Object.values(shown).every(({ length }) => length === 0);
  if (flags & MessageFlag.loading) return;
  if (empty && !message.forward && !isSystem(message)) throw new Refusal("emptyMessage");

  const text = [shown.content, ...shown.embeds.flatMap(embedTexts)].filter(Boolean).join("\n");
  const version = { ...shown, text, pinged: pings(guild, message, shown.content, draft.allowed_mentions) };
  Object.assign(message, version, { flags });
  message.versions.push(version);
}

/** Errs towards a ping: a mention counts even in code, after a backslash, or in an edit. */
function pings(guild: Guild, message: Message, content: string, given?: AllowedMentions | null): string[] {
  const allowed = given ?? { parse: message.answers ? ["users"] : ["users", "roles", "everyone"], replied_user: true };
  const mentioned = (pattern: RegExp, kind: "users" | "roles"): string[] =>
    [...content.matchAll(pattern)]
      .map(([, id = ""]) => id)
      .filter((id) => guild[kind].has(id) && (allowed.parse?.includes(kind) || allowed[kind]?.includes(id)));

  const pinged = mentioned(/<@!?(\d+)>/g, "users");
  if (message.replyTo && allowed.replied_user) pinged.push(message.replyTo.author.id);
  if (can(guild, message.author, "MentionEveryone", guild.channel(message.channelId))) {
    pinged.push(...mentioned(/<@&(\d+)>/g, "roles"));
    if (allowed.parse?.includes("everyone") && /@(everyone|here)/.test(content)) pinged.push("everyone");
  }
  return [...new Set(pinged)];
}
