import {
  type APIApplication,
  ApplicationFlags,
  Client,
  DiscordAPIError,
  type Guild,
  type GuildBasedChannel,
  type GuildMember,
  PermissionsBitField,
  type PermissionsString,
  Routes,
} from "discord.js";
import { messageOf, UserError } from "../platform/user-error.ts";

export const toRead: PermissionsString[] = ["ViewChannel", "ReadMessageHistory"];
export const inForums: PermissionsString[] = [...toRead, "SendMessages", "SendMessagesInThreads", "ManageThreads"];
export const inBotChannel: PermissionsString[] = [
  ...toRead,
  "SendMessages",
  "SendMessagesInThreads",
  "CreatePublicThreads",
  "EmbedLinks",
  "AttachFiles",
];

/** The bot's Discord application, seen through REST alone, so that looking spends none of the day's logins. */
export class Application {
  readonly client: Client;
  readonly about: APIApplication;

  private constructor(client: Client, about: APIApplication) {
    this.client = client;
    this.about = about;
  }

  static async open(apiUrl: string, token: string): Promise<Application> {
    // The HTTP client would refuse such a header with an error that may quote it.
    if (/[^!-~]/.test(token)) throw new UserError("DISCORD_TOKEN holds a space or an odd character. Paste it again.");
    const client = new Client({ intents: [], rest: { api: apiUrl } });
    const about = await client.rest
      .setToken(token)
      .get(Routes.currentApplication())
      .catch((error: unknown): never => {
        throw new UserError(
          error instanceof DiscordAPIError && error.status === 401
            ? "Discord refused DISCORD_TOKEN. Press Reset Token under Bot in the developer portal, and put the new one in .env."
            : `Discord did not answer (${messageOf(error)}). Check the network and discord.apiUrl.`,
        );
      });
    return new Application(client, about as APIApplication);
  }

  get botId(): string {
    return this.about.bot?.id ?? this.about.id;
  }

  /** Without the intent Discord gives no error: every message just looks empty. */
  needMessageContent(): void {
    if (this.about.flags & (ApplicationFlags.GatewayMessageContent | ApplicationFlags.GatewayMessageContentLimited))
      return;
    throw new UserError(
      `The Message Content intent is off. Turn it on at https://discord.com/developers/applications/${this.about.id}/bot`,
    );
  }

  inviteLink(...extra: PermissionsString[]): string {
    const permissions = PermissionsBitField.resolve([...inForums, ...inBotChannel, ...extra]);
    return `https://discord.com/oauth2/authorize?client_id=${this.about.id}&scope=bot+applications.commands&permissions=${permissions}`;
  }

  /** The bot as a member of a server, with that server's roles and channels read afresh. */
  async memberOf(guildId: string): Promise<GuildMember> {
    const guild = await unlessUnknown(this.client.guilds.fetch({ guild: guildId, force: true, withCounts: false }));
    if (!guild) {
      throw new UserError(
        `The bot is not in server ${guildId}. Mend discord.guild, or invite it: ${this.inviteLink()}`,
      );
    }
    const [me] = await Promise.all([guild.members.fetch({ user: this.botId, force: true }), guild.channels.fetch()]);
    return me;
  }
}

/** Null if it is gone or hidden from the bot. The server's list leaves out threads, so those are asked for. */
export function findChannel(guild: Guild, id: string): Promise<GuildBasedChannel | null> {
  return unlessUnknown(guild.channels.fetch(id));
}

export function findMember(guild: Guild, id: string): Promise<GuildMember | null> {
  return unlessUnknown(guild.members.fetch(id));
}

async function unlessUnknown<T>(call: Promise<T>): Promise<T | null> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof DiscordAPIError && [403, 404].includes(error.status)) return null;
    throw error;
  }
}
