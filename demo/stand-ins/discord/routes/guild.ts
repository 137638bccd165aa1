import { z } from "zod";
import { permissionsOf } from "../permissions.ts";
import { parse, Refusal } from "../refusal.ts";
import { commandsBody } from "../schemas/command.ts";
import { pageSize } from "../schemas/values.ts";
import { snowflake } from "../snowflake.ts";
import { wireApplication, wireGuild, wireMember, wireRole, wireUser } from "../wire.ts";
import type { ApiRequest, Routes } from "./route.ts";

const search = z.object({ query: z.string().min(1).max(100), limit: pageSize(1, 1000, 1) });

export const guildRoutes: Routes = {
  "GET /gateway/bot": ({ gateway }) => ({
    url: gateway.url,
    shards: 1,
    session_start_limit: { total: 1000, remaining: 1000 - gateway.identifies, reset_after: 864e5, max_concurrency: 1 },
  }),
  "GET /applications/@me": ({ guild }) => wireApplication(guild),
  "GET /oauth2/applications/@me": ({ guild }) => wireApplication(guild),
  "GET /users/@me": ({ guild }) => wireUser(guild.bot),
  "GET /users/@me/guilds": ({ guild }) => {
    const permissions = String(permissionsOf(guild, guild.bot));
    const joined = { id: guild.id, name: guild.name, icon: null, owner: false, permissions, features: ["COMMUNITY"] };
    return guild.portal.invited ? [joined] : [];
  },
  "GET /users/:user": ({ guild }, id) => {
    const user = guild.users.get(id);
    if (!user) throw new Refusal("unknownUser");
    return wireUser(user);
  },
  "GET /guilds/:guild": ({ guild }) => wireGuild(guild),
  "GET /guilds/:guild/roles": ({ guild }) => [...guild.roles.values()].map((role) => wireRole(guild, role)),
  "GET /guilds/:guild/members": () => {
    // Listing takes the Server Members intent, which this application does not have.
    throw new Refusal("noAccess");
  },
  "GET /guilds/:guild/members/search": ({ guild, query }) => {
    const { query: start, limit } = parse(search, query);
    const matches = (name: string | null): boolean => name?.toLowerCase().startsWith(start.toLowerCase()) ?? false;
    const found = [...guild.users.values()].filter((user) => user.inGuild && [user.username, user.nick].some(matches));
    return found.slice(0, limit).map(wireMember);
  },
  "GET /guilds/:guild/members/:user": ({ guild }, _guild, id) => {
    const user = guild.users.get(id);
    if (!user?.inGuild) throw new Refusal("unknownMember");
    return wireMember(user);
  },
  "GET /applications/:application/commands": listCommands,
  "GET /applications/:application/guilds/:guild/commands": listCommands,
  "PUT /applications/:application/commands": replaceCommands,
  "PUT /applications/:application/guilds/:guild/commands": replaceCommands,
};

function listCommands({ guild }: ApiRequest, application: string, guildId?: string): object {
  const commands = guild.commands.filter((command) => command.guild_id === guildId);
  return commands.map((command) => ({ ...command, application_id: application, version: command.id }));
}

function replaceCommands(request: ApiRequest, application: string, guildId?: string): object {
  const { guild, body } = request;
  const given = parse(commandsBody, body).map((command) => ({ ...command, id: snowflake(), guild_id: guildId }));
  guild.commands = [...guild.commands.filter((command) => command.guild_id !== guildId), ...given];
  guild.changed();
  return listCommands(request, application, guildId);
}
