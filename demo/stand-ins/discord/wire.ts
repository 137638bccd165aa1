// The guild's things in the shapes of Discord's API, as the bot is allowed to see them.
import { signedUrl } from "./attachments.ts";
import type { Guild } from "./guild.ts";
import { bitsOf, sees } from "./permissions.ts";
import { timeOf } from "./snowflake.ts";
import {
  type Attachment,
  type Channel,
  ChannelType,
  isThread,
  type Message,
  MessageFlag,
  type Role,
  type Thread,
  type User,
} from "./types.ts";

function timestamp(micros: number): string {
  const seconds = new Date(Math.floor(micros / 1000)).toISOString().slice(0, 19);
  return `${seconds}.${String(micros % 1e6).padStart(6, "0")}+00:00`;
}

function createdAt(id: string): string {
  return timestamp(timeOf(id).getTime() * 1000);
}

export function wireUser({ id, username, globalName, bot }: User): object {
  return {
    id,
    username,
    global_name: globalName,
    discriminator: bot ? "0001" : "0",
    avatar: null,
    bot: bot || undefined,
  };
}

export function wireMembership({ id, nick, roles }: User): object {
  return { nick, roles: [...roles], joined_at: createdAt(id), deaf: false, mute: false, flags: 0 };
}

export function wireMember(user: User): object {
  return { user: wireUser(user), ...wireMembership(user) };
}

export function wireRole(guild: Guild, { id, name, permissions }: Role): object {
  const looks = { color: 0, colors: { primary_color: 0 }, hoist: false, mentionable: false, flags: 0 };
  const position = [...guild.roles.keys()].indexOf(id);
  return { id, name, permissions: String(permissions), position, managed: guild.bot.roles.includes(id), ...looks };
}

export function wireGuild(guild: Guild): object {
  const roles = [...guild.roles.values()].map((role) => wireRole(guild, role));
  const { id, name, owner } = guild;
  return { id, name, icon: null, owner_id: owner.id, roles, features: ["COMMUNITY"], emojis: [], mfa_level: 0 };
}

export function wireApplication(guild: Guild): object {
  const { bot, owner, portal } = guild;
  const flags = portal.messageContent ? 1 << 19 : 0;
  return { id: bot.id, name: bot.username, description: "", flags, bot: wireUser(bot), owner: wireUser(owner) };
}

export function wireChannel(guild: Guild, channel: Channel): object {
  const common = { id: channel.id, type: channel.type, guild_id: guild.id, parent_id: channel.parentId };
  const shown = { ...common, name: channel.name, flags: channel.flags, last_message_id: channel.lastMessageId };
  if (isThread(channel)) return { ...shown, ...threadFields(guild, channel) };
  if (!sees(guild, guild.bot, channel)) {
    const denial = { id: guild.id, type: 0, allow: "0", deny: String(bitsOf("ViewChannel")) };
    return { ...common, name: "___hidden___", flags: 1 << 17, position: 0, permission_overwrites: [denial] };
  }
  const tags = channel.availableTags.map((tag) => ({ ...tag, emoji_id: null }));
  return {
    ...shown,
    position: 0,
    topic: channel.topic,
    permission_overwrites: channel.overwrites.map((one) => ({ ...one, allow: `${one.allow}`, deny: `${one.deny}` })),
    available_tags: channel.type === ChannelType.forum ? tags : undefined,
  };
}

function threadFields(guild: Guild, thread: Thread): object {
  const replies = thread.messages.filter(({ id }) => id !== thread.id);
  return {
    owner_id: thread.ownerId,
    applied_tags: guild.channel(thread.parentId).type === ChannelType.forum ? [...thread.appliedTags] : undefined,
    message_count: replies.filter(({ deleted }) => !deleted).length,
    total_message_sent: replies.length,
    member_count: Math.min(50, thread.members.size),
    thread_metadata: {
      archived: thread.archived,
      locked: thread.locked,
      archive_timestamp: timestamp(thread.archiveMicros),
      auto_archive_duration: thread.autoArchiveMinutes,
      create_timestamp: createdAt(thread.id),
    },
  };
}

export function wireBotInThread(guild: Guild, { id }: Thread): object {
  return { id, user_id: guild.bot.id, join_timestamp: createdAt(id), flags: 0 };
}

export function wireThreadList(guild: Guild, threads: Thread[]): object {
  const joined = threads.filter(({ members }) => members.has(guild.bot.id));
  return {
    threads: threads.map((thread) => wireChannel(guild, thread)),
    members: joined.map((thread) => wireBotInThread(guild, thread)),
  };
}

function wireAttachment(guild: Guild, attachment: Attachment): object {
  const url = signedUrl(guild, attachment);
  const { id, name, data, contentType } = attachment;
  return { id, filename: name, size: data.length, url, proxy_url: url, content_type: contentType };
}

/** As REST gives it: with no `member`, `guild_id` or `nonce`. */
export function wireMessage(
  guild: Guild,
  message: Message,
  withContent: boolean = guild.portal.messageContent,
): object {
  const { id, author, pinged, answers } = message;
  const readable = withContent || author === guild.bot || pinged.includes(guild.bot.id);
  const thread = message.flags & MessageFlag.hasThread ? guild.channels.get(id) : undefined;
  return {
    id,
    channel_id: message.channelId,
    type: message.type,
    flags: message.flags,
    author: wireUser(author),
    timestamp: createdAt(id),
    edited_timestamp: message.editedAt && timestamp(message.editedAt.getTime() * 1000),
    content: readable ? message.content : "",
    embeds: readable ? message.embeds.map((embed) => ({ type: "rich", ...embed })) : [],
    components: readable ? message.components : [],
    attachments: readable ? message.attachments.map((one) => wireAttachment(guild, one)) : [],
    mentions: pinged.flatMap((one) => guild.users.get(one) ?? []).map(wireUser),
    mention_roles: pinged.filter((one) => guild.roles.has(one)),
    mention_everyone: pinged.includes("everyone"),
    pinned: false,
    tts: false,
    thread: thread && !thread.deleted ? wireChannel(guild, thread) : undefined,
    ...(answers && {
      webhook_id: guild.bot.id,
      application_id: guild.bot.id,
      interaction_metadata: {
        ...answers,
        user: wireUser(answers.user),
        authorizing_integration_owners: { 0: guild.id },
      },
    }),
    ...references(guild, message, readable),
  };
}

function references(guild: Guild, { id, replyTo, forward }: Message, readable: boolean): object {
  if (replyTo) {
    return {
      message_reference: { type: 0, guild_id: guild.id, channel_id: replyTo.channelId, message_id: replyTo.id },
      referenced_message: replyTo.deleted ? null : wireMessage(guild, { ...replyTo, replyTo: undefined }, readable),
    };
  }
  if (!forward) return {};
  const message = {
    type: 0,
    content: readable ? forward.content : "",
    attachments: readable ? forward.attachments.map((one) => wireAttachment(guild, one)) : [],
    embeds: [],
    mentions: [],
    mention_roles: [],
    timestamp: createdAt(id),
    edited_timestamp: null,
  };
  // The original is in a place that the bot cannot read.
  const elsewhere = String(BigInt(guild.id) - 1n);
  return {
    message_reference: { type: 1, channel_id: elsewhere, message_id: elsewhere },
    message_snapshots: [{ message }],
  };
}
