import type { Guild } from "./guild.ts";
import { Refusal } from "./refusal.ts";
import { type Channel, ChannelType, isThread, type Overwrite, type Ref, type User } from "./types.ts";

const positions = {
  Administrator: 3,
  ManageChannels: 4,
  ManageGuild: 5,
  AddReactions: 6,
  ViewChannel: 10,
  SendMessages: 11,
  ManageMessages: 13,
  EmbedLinks: 14,
  AttachFiles: 15,
  ReadMessageHistory: 16,
  MentionEveryone: 17,
  ManageRoles: 28,
  UseApplicationCommands: 31,
  ManageThreads: 34,
  CreatePublicThreads: 35,
  CreatePrivateThreads: 36,
  SendMessagesInThreads: 38,
  PinMessages: 51,
};
export type Permission = keyof typeof positions;
const everything = (1n << 53n) - 1n;

export function bitsOf(...names: Permission[]): bigint {
  return names.reduce((bits, name) => bits | (1n << BigInt(positions[name])), 0n);
}

/** In the whole guild, or in one channel. A thread takes its parent's permissions. */
export function permissionsOf(guild: Guild, user: User, channel?: Channel): bigint {
  if (!user.inGuild) return 0n;
  const base = [guild.id, ...user.roles].reduce((bits, id) => bits | (guild.roles.get(id)?.permissions ?? 0n), 0n);
  if (user === guild.owner || base & bitsOf("Administrator")) return everything;
  if (!channel) return base;
  const { overwrites } = isThread(channel) ? guild.channel(channel.parentId) : channel;
  return [[guild.id], user.roles, [user.id]].reduce(
    (bits, ids) =>
      overwritten(
        bits,
        overwrites.filter(({ id }) => ids.includes(id)),
      ),
    base,
  );
}

function overwritten(bits: bigint, overwrites: Overwrite[]): bigint {
  const denied = overwrites.reduce((left, { deny }) => left & ~deny, bits);
  return overwrites.reduce((left, { allow }) => left | allow, denied);
}

export function can(guild: Guild, user: User, name: Permission, channel?: Channel): boolean {
  return (permissionsOf(guild, user, channel) & bitsOf(name)) !== 0n;
}

export function sees(guild: Guild, user: User, channel: Channel): boolean {
  if (!can(guild, user, "ViewChannel", channel)) return false;
  if (!isThread(channel) || channel.type !== ChannelType.privateThread) return true;
  return channel.members.has(user.id) || can(guild, user, "ManageThreads", channel);
}

export function visibleChannel(guild: Guild, ref: Ref, user: User = guild.bot): Channel {
  const channel = guild.channel(ref);
  if (!sees(guild, user, channel)) throw new Refusal("noAccess");
  return channel;
}

export function botNeeds(guild: Guild, name: Permission, channel?: Channel): void {
  if (!can(guild, guild.bot, name, channel)) throw new Refusal("noPermission");
}
