import type { Guild } from "./guild.ts";
import { bitsOf } from "./permissions.ts";
import { snowflake } from "./snowflake.ts";
import { ChannelType, type Overwrite } from "./types.ts";

export interface Ids {
  guild: string;
  /** The bot's user id and its application id. */
  bot: string;
  forums: { bugs: string; features: string; questions: string };
  botChannel: string;
  devTeam: string;
  general: string;
  roles: { bot: string; player: string; team: string };
}

/** Gives an empty guild its roles and channels. */
export function layOut(guild: Guild): Ids {
  const role = (name: string, permissions: bigint, id: string = snowflake()): string => {
    guild.roles.set(id, { id, name, permissions });
    return id;
  };
  const view = bitsOf("ViewChannel");
  const talk = bitsOf("SendMessages", "SendMessagesInThreads", "CreatePublicThreads", "ReadMessageHistory");
  const share = bitsOf("EmbedLinks", "AttachFiles");
  // People's rights come from a role, so that the bot inherits none of them from @everyone.
  role("@everyone", view, guild.id);
  const roles = {
    player: role("Player", talk | share | bitsOf("AddReactions", "UseApplicationCommands")),
    bot: role("bugbot", view | talk | share | bitsOf("ManageThreads")),
    team: role("Team", bitsOf("ManageThreads", "ManageMessages", "CreatePrivateThreads")),
  };
  guild.bot.roles.push(roles.bot);

  const teamOnly = (): Overwrite[] => [
    { id: guild.id, type: 0, allow: 0n, deny: view },
    { id: roles.team, type: 0, allow: view, deny: 0n },
    { id: guild.bot.id, type: 1, allow: view, deny: 0n },
  ];
  const forum = (name: string): string => guild.addChannel({ type: ChannelType.forum, name }).id;
  const text = (name: string, overwrites: Overwrite[]): string =>
    guild.addChannel({ type: ChannelType.text, name, overwrites }).id;
  return {
    guild: guild.id,
    bot: guild.bot.id,
    forums: { bugs: forum("bug-reports"), features: forum("feature-requests"), questions: forum("ask-the-bot") },
    botChannel: text("bug-bot", teamOnly()),
    devTeam: text("dev-team", teamOnly()),
    general: text("general", []),
    roles,
  };
}
