import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import type { Config } from "../config/load.ts";
import { messageOf, UserError } from "../platform/user-error.ts";
import type { Community, Studio } from "../studio/studio.ts";

type ReadTeam = (studio: Studio) => Promise<void>;

/** The team, when it is whoever reads the terminal. */
export function terminal(readTeamChannels: () => Promise<void>): Community {
  const told = new Set<string>();
  return {
    async tell(key: string, text: string): Promise<void> {
      if (!told.has(key)) console.log(`${plain(text)}\n`);
      told.add(key);
    },
    reread: (): Promise<void> => Promise.reject(new Error("Forum threads are left to the bot.")),
    readTeamChannels,
  };
}

/** Takes Discord's markup out, and anything that a terminal would act on. */
function plain(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/(?!\n)\p{Cc}/gu, "")
    .replace(/(?<!\\)\[([\w ]+)\]\((\S+)\)/g, "$1: $2")
    .replace(/\\(.)|\*\*|`/g, "$1");
}

/** Rule 15: where there is a team on Discord, its channels are read before each push. Nothing is posted there. */
export async function teamReader({ settings, secrets }: Config): Promise<ReadTeam> {
  const { discord, team } = settings;
  if (!discord) return (): Promise<void> => Promise.resolve();
  if (!team || !secrets.DISCORD_TOKEN) {
    throw new UserError(
      `The settings name a Discord server, so I must read the team's channels before each push. Set ${team ? "DISCORD_TOKEN" : "team.members"}, or use settings without a "discord" section.`,
    );
  }
  const { Client, GatewayIntentBits } = await import("discord.js");
  const { activeThreads } = await import("../discord/read.ts");
  const { Server } = await import("../discord/server.ts");
  const { readTeamChannels } = await import("../discord/team-notes.ts");
  // Only the gateway tells what the bot may read. Without that, a closed channel would look empty.
  const client = new Client({ intents: [GatewayIntentBits.Guilds], rest: { api: discord.apiUrl } });
  await Promise.all([once(client, "clientReady"), client.login(secrets.DISCORD_TOKEN)]).catch((error: unknown) => {
    throw new UserError(`Discord refused the login: ${messageOf(error)}. Run \`bugbot doctor\`.`);
  });
  const server = new Server(client, { ...settings, discord, team });
  return async (studio: Studio): Promise<void> =>
    readTeamChannels(studio, server, await activeThreads(server.rest, discord.guild), true);
}
