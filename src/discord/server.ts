import { type Client, type GuildBasedChannel, PermissionFlagsBits, type REST } from "discord.js";
import type { SettingsWith } from "../config/settings.ts";
import { UserError } from "../platform/user-error.ts";
import type { Forum } from "../store/schema.ts";

/** Discord sends a channel that the bot cannot view as a placeholder with this flag, and it looks private. */
const obfuscated = 1 << 17;

/** The configured Discord server, as the gateway last described it. */
export class Server {
  readonly client: Client;
  readonly settings: SettingsWith<"discord">["discord"];
  readonly team: SettingsWith<"team">["team"];

  constructor(client: Client, { discord, team }: SettingsWith<"discord" | "team">) {
    this.client = client;
    this.settings = discord;
    this.team = team;
  }

  get rest(): REST {
    return this.client.rest;
  }

  get selfId(): string {
    return this.client.user?.id ?? "";
  }

  get forums(): [Forum, string][] {
    return Object.entries(this.settings.forums) as [Forum, string][];
  }

  get teamChannels(): string[] {
    return [...new Set([this.settings.botChannel, ...this.settings.teamChannels])];
  }

  forumOf(channelId: string | null | undefined): Forum | undefined {
    return this.forums.find(([, id]) => id === channelId)?.[0];
  }

  onTeam(userId: string): boolean {
    return this.team.members.includes(userId);
  }

  channel(id: string): GuildBasedChannel | undefined {
    const channel = this.client.guilds.cache.get(this.settings.guild)?.channels.cache.get(id);
    return channel && (channel.flags.bitfield & obfuscated) === 0 ? channel : undefined;
  }

  may(channelId: string, ...permissions: bigint[]): boolean {
    return (
      this.channel(channelId)
        ?.permissionsFor(this.selfId)
        ?.has([PermissionFlagsBits.ViewChannel, ...permissions]) ?? false
    );
  }

  /** Without this permission Discord lists no messages and gives no error, which would read as "all deleted". */
  needHistory(channelId: string): void {
    if (!this.may(channelId, PermissionFlagsBits.ReadMessageHistory)) {
      throw new UserError(`I cannot read <#${channelId}>. Give me View Channel and Read Message History there.`);
    }
  }

  /** Rule 20. */
  botChannelIsPrivate(): boolean {
    const channel = this.channel(this.settings.botChannel);
    return channel !== undefined && isPrivate(channel);
  }
}

export function isPrivate(channel: GuildBasedChannel): boolean {
  return channel.permissionsFor(channel.guild.roles.everyone)?.has(PermissionFlagsBits.ViewChannel) === false;
}
