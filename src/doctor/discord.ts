import { ChannelType, type GuildBasedChannel, type GuildMember, type PermissionsString } from "discord.js";
import { loginQuota, loginWaitMs } from "../bot/login-quota.ts";
import { needSecret, type Secrets } from "../config/secrets.ts";
import type { SettingsWith } from "../config/settings.ts";
import { isPrivate } from "../discord/server.ts";
import { statusTags } from "../discord/tags.ts";
import { messageOf } from "../platform/user-error.ts";
import { Application, findChannel, findMember, inBotChannel, inForums, toRead } from "../setup/application.ts";
import { check, type Finding, type Verdict } from "./finding.ts";

type Settings = SettingsWith<"discord" | "team">;

const noTeamChannel =
  "None is listed, so an objection is heard only in the private channel and a ticket's threads. Add discord.teamChannels.";

export async function checkDiscord(settings: Settings, secrets: Secrets): Promise<Finding[]> {
  let app: Application;
  try {
    app = await Application.open(settings.discord.apiUrl, needSecret(secrets, "DISCORD_TOKEN"));
  } catch (error) {
    return [{ name: "Discord", level: "unsafe", text: messageOf(error) }];
  }
  const intents = (): Verdict => {
    app.needMessageContent();
    return ["ok", "Message Content is on."];
  };
  const findings = await Promise.all([
    check("Discord", () => signedIn(app)),
    check("Intents", intents, "unsafe"),
    checkServer(app, settings),
  ]);
  return findings.flat();
}

async function signedIn({ about, client }: Application): Promise<Verdict> {
  if (about.interactions_endpoint_url) {
    return ["fail", "Commands and buttons go elsewhere. Clear Interactions Endpoint URL in the developer portal."];
  }
  const quota = await loginQuota(client.rest);
  const text = `The token is ${about.name}'s, with ${quota.remaining} of ${quota.total} logins left today.`;
  return loginWaitMs(quota) === 0 ? ["ok", text] : ["warn", `${text} Look in the logs for what keeps restarting it.`];
}

async function checkServer(app: Application, { discord, team }: Settings): Promise<Finding[]> {
  let me: GuildMember;
  try {
    me = await app.memberOf(discord.guild);
  } catch (error) {
    return [{ name: "Server", level: "unsafe", text: messageOf(error) }];
  }
  const channel = (name: string, id: string, judge: (found: GuildBasedChannel) => Verdict): Promise<Finding> => {
    const look = async (): Promise<Verdict> => {
      const found = await findChannel(me.guild, id);
      if (found) return judge(found);
      return ["unsafe", `Channel ${id} is gone or hidden from the bot. Give it View Channel there, or mend the id.`];
    };
    return check(name, look, "unsafe");
  };
  return Promise.all([
    check("Server", () => ["ok", `The bot is in ${me.guild.name}.`]),
    ...Object.entries(discord.forums).map(([kind, id]) => channel(`Forum for ${kind}`, id, (it) => forum(it, me))),
    check("Forum tags", () => tags(me, Object.values(discord.forums))),
    channel("Private channel", discord.botChannel, (it) => privateChannel(it, me)),
    ...discord.teamChannels.map((id) =>
      channel("Team channel", id, (it) => lacking(it, me, toRead) ?? ["ok", `The bot can read #${it.name}.`]),
    ),
    ...(discord.teamChannels.length === 0 ? [check("Team channel", () => ["warn", noTeamChannel])] : []),
    check("Team", () => members(me, team, discord.botChannel)),
  ]);
}

/** Without the permissions to read, Discord lists no messages and gives no error, which would read as "all deleted". */
function lacking(channel: GuildBasedChannel, me: GuildMember, wanted: PermissionsString[]): Verdict | undefined {
  const missing = channel.permissionsFor(me).missing(wanted);
  if (missing.length === 0) return undefined;
  const names = missing.map((name) => name.replace(/(?<=.)[A-Z]/g, " $&")).join(", ");
  return [
    missing.some((name) => toRead.includes(name)) ? "unsafe" : "fail",
    `The bot lacks ${names} in #${channel.name}. Allow that under Edit Channel, Permissions.`,
  ];
}

function forum(channel: GuildBasedChannel, me: GuildMember): Verdict {
  const lack = lacking(channel, me, inForums);
  if (lack) return lack;
  if (!channel.isThreadOnly()) return ["fail", `#${channel.name} is not a forum. Put a forum's id in discord.forums.`];
  return ["ok", `The bot can read, reply and tag in #${channel.name}.`];
}

function tags({ guild }: GuildMember, forums: string[]): Verdict {
  const gaps = forums.flatMap((id) => {
    const channel = guild.channels.cache.get(id);
    if (!channel?.isThreadOnly()) return [];
    const present = channel.availableTags.map(({ name }) => name.toLowerCase());
    const missing = statusTags.filter((name) => !present.includes(name.toLowerCase()));
    return missing.length > 0 ? [`#${channel.name} lacks ${missing.join(", ")}.`] : [];
  });
  if (gaps.length === 0) return ["ok", "No forum lacks a status tag."];
  return ["warn", `${gaps.join(" ")} Add them by hand, or run \`bugbot init\`. A forum holds 20 tags at most.`];
}

/** Rule 20. */
function privateChannel(channel: GuildBasedChannel, me: GuildMember): Verdict {
  if (!isPrivate(channel)) {
    return [
      "unsafe",
      `Everyone can see #${channel.name}. Deny View Channel to @everyone there, and allow it to the bot.`,
    ];
  }
  const lack = lacking(channel, me, inBotChannel);
  if (lack) return lack;
  if (channel.type !== ChannelType.GuildText)
    return ["fail", `#${channel.name} is not a text channel. Mend discord.botChannel.`];
  // Hidden from @everyone is not the same as staff only, and only the owner knows which roles are staff.
  const roles = me.guild.roles.cache.filter((role) => !role.managed && channel.permissionsFor(role).has("ViewChannel"));
  const seenBy = roles.map(({ name }) => name).join(", ") || "none";
  return ["ok", `#${channel.name} is hidden from @everyone. Roles that can see it: ${seenBy}.`];
}

async function members({ guild }: GuildMember, team: Settings["team"], botChannel: string): Promise<Verdict> {
  const found = await Promise.all(team.members.map((id) => findMember(guild, id)));
  const absent = team.members.filter((_, n) => !found[n] || found[n].user.bot);
  if (absent.length > 0) {
    return ["fail", `Not a person in this server: ${absent.join(", ")}. Invite them, or mend team.members.`];
  }
  const names = (some: (GuildMember | null)[]): string => some.map((member) => member?.user.username).join(", ");
  const channel = guild.channels.cache.get(botChannel);
  const shutOut = found.filter((member) => member && channel?.permissionsFor(member).has("ViewChannel") === false);
  if (shutOut.length > 0) return ["warn", `${names(shutOut)} cannot see #${channel?.name} to vote. Add them to it.`];
  return ["ok", `${names(found)}. A decision takes ${team.quorum}.`];
}
