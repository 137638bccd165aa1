import type { GuildMember } from "discord.js";
import { discordId } from "../config/values.ts";
import { UserError } from "../platform/user-error.ts";
import { Application, findMember } from "./application.ts";
import { chooseChannels } from "./channels.ts";
import { type Interview, withSecret } from "./interview.ts";

export async function setUpDiscord(interview: Interview): Promise<void> {
  const { flags, guide, file } = interview;
  file.set("discord.apiUrl", flags.discordUrl);
  const apiUrl = file.get("discord.apiUrl") ?? "https://discord.com/api";
  const message = "What is the bot's token? Make one at https://discord.com/developers/applications, under Bot.";
  const { token, first } = await withSecret(interview, { name: "DISCORD_TOKEN", message }, async (_, given) => ({
    token: given,
    first: await Application.open(apiUrl, given),
  }));
  const app = await guide.untilRight(async (again) => {
    const current = again ? await Application.open(apiUrl, token) : first;
    current.needMessageContent();
    return current;
  });
  guide.say(
    `The Discord token is ${app.about.name}'s. This link invites it with the least permissions:\n${app.inviteLink()}`,
  );
  guide.say(
    `To let me create forums, tags and the private channel, use this link instead. It adds Manage Channels, which you can take away afterwards:\n${app.inviteLink("ManageChannels")}`,
  );

  const me = await guide.untilRight(async () =>
    app.memberOf(flags.guild ?? file.get("discord.guild") ?? (await chooseServer(interview, app))),
  );
  file.set("discord.guild", me.guild.id, { [me.guild.id]: me.guild.name });
  await chooseTeam(interview, app, me);
  await chooseChannels(interview, app, me);
}

async function chooseServer({ guide }: Interview, app: Application): Promise<string> {
  const choices = (await app.client.guilds.fetch()).map(({ id, name }) => ({ value: id, label: name }));
  if (choices.length === 0) throw new UserError("The bot is in no server yet. Open one of the invite links first.");
  const suggestion = choices.length === 1 ? choices[0]?.value : undefined;
  return guide.pick({ message: "Which server?", instead: "pass --guild", choices, suggestion });
}

async function chooseTeam({ flags, guide, file }: Interview, app: Application, { guild }: GuildMember): Promise<void> {
  if (!flags.team && file.get("team.members")) return;
  // Listing a server's members takes a privileged intent. Searching them does not.
  const search = async (name: string): Promise<GuildMember[]> => {
    const found = discordId.safeParse(name).success
      ? [await findMember(guild, name)]
      : [...(await guild.members.search({ query: name.slice(0, 100), limit: 25 })).values()];
    return found.filter((member): member is GuildMember => member !== null && !member.user.bot);
  };
  const exactly = async (name: string): Promise<GuildMember> => {
    const wanted = name.toLowerCase();
    const member = (await search(name)).find(({ user }) => [user.id, user.username].includes(wanted));
    if (!member) throw new UserError(`--team: nobody in ${guild.name} has the username or id "${name}". Check it.`);
    return member;
  };
  const fromList = async (): Promise<GuildMember[]> => {
    const instead = "pass --team";
    const typed = await guide.text({ message: "Who is on the team? Type the start of each username.", instead });
    const terms = [...words([typed]), guild.ownerId, app.about.owner?.id ?? guild.ownerId];
    const found = new Map((await Promise.all(terms.map(search))).flat().map((member) => [member.id, member]));
    const choices = [...found.values()].map(({ id, user, displayName }) => ({
      value: id,
      label: displayName === user.username ? user.username : `${user.username} (${displayName})`,
    }));
    const ids = await guide.pickMany({ message: "Tick the team's members.", instead, choices, required: true });
    return ids.flatMap((id) => found.get(id) ?? []);
  };
  const team = flags.team ? await Promise.all(words(flags.team).map(exactly)) : await fromList();
  const names = Object.fromEntries(team.map(({ id, user }) => [id, user.username]));
  file.set("team.members", Object.keys(names), names);
}

function words(lists: string[]): string[] {
  return lists.flatMap((list) => list.match(/[^\s,@]+/g) ?? []);
}
