import type { Channel, DiscordStandIn, User } from "../stand-ins/discord/index.ts";
import type { GitHubStandIn } from "../stand-ins/github/index.ts";

export interface Scene {
  discord: DiscordStandIn;
  github: GitHubStandIn;
  team: User[];
  player: User;
  live: boolean;
  suggestions: { forum: "bugs" | "features" | "questions"; title: string; body: string }[];
}

/** What one browser tab has open. It is kept in the tab's query string, and a link changes only the keys it names. */
export interface View {
  /** A forum or one of its posts. */
  forum: Channel;
  /** A team channel or one of its threads. */
  team: Channel;
  member: User;
  /** The number of a pull request or issue, or 0. */
  item: number;
}

export function viewOf({ discord, team, player }: Scene, query: URLSearchParams): View {
  const open = (key: string, usual: string): Channel => {
    const channel = discord.guild.channels.get(query.get(key) ?? "");
    return channel && !channel.deleted ? channel : discord.channel(usual);
  };
  return {
    forum: open("forum", discord.ids.forums.bugs),
    team: open("team", discord.ids.botChannel),
    member: team.find(({ id }) => id === query.get("member")) ?? team[0] ?? player,
    item: Number(query.get("item")),
  };
}

export function nameOf({ nick, globalName, username }: User): string {
  return nick ?? globalName ?? username;
}
