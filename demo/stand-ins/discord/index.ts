import type { Faults } from "../faults.ts";
import { type LoggedRequest, serve } from "../http.ts";
import { type Admin, admin } from "./driver/admin.ts";
import { type Commands, commands } from "./driver/commands.ts";
import { type Components, components } from "./driver/components.ts";
import { type People, people } from "./driver/people.ts";
import { type Readers, readers } from "./driver/readers.ts";
import { Gateway } from "./gateway.ts";
import { Guild } from "./guild.ts";
import { type Ids, layOut } from "./layout.ts";
import { answerCall } from "./rest.ts";

export type { Post } from "./driver/people.ts";
export type { Interaction } from "./interaction.ts";
export type { Channel, Message, Thread, Upload, User, Version } from "./types.ts";

export interface DiscordStandIn
  extends People,
    Commands,
    Components,
    Admin,
    Readers,
    Pick<Gateway, "dropSession" | "holdEvents"> {
  token: string;
  ids: Ids;
  /** The `discord` section of a bugbot.yaml that points here. */
  settings: {
    guild: string;
    forums: Ids["forums"];
    botChannel: string;
    teamChannels: string[];
    apiUrl: string;
    attachmentHosts: string[];
  };
  guild: Guild;
  gateway: Gateway;
  faults: Faults;
  requests: LoggedRequest[];
  /** Requests refused as malformed. A sound bot leaves this empty. */
  rejected: string[];
  onChange(listener: () => void): () => void;
  close(): Promise<void>;
}

/** Discord's REST API and gateway on loopback, with a driver that plays the people in the server. */
export async function startDiscord(): Promise<DiscordStandIn> {
  const guild = new Guild();
  const ids = layOut(guild);
  const rejected: string[] = [];
  const { url, server, faults, requests, close } = await serve((call) => answerCall(guild, gateway, call, rejected));
  const gateway: Gateway = new Gateway(guild, server);
  guild.url = url;
  return {
    ...people(guild, ids),
    ...commands(guild, ids),
    ...components(guild),
    ...admin(guild, ids),
    ...readers(guild),
    token: guild.token,
    ids,
    settings: {
      guild: ids.guild,
      forums: ids.forums,
      botChannel: ids.botChannel,
      teamChannels: [ids.devTeam],
      apiUrl: `${url}/api`,
      attachmentHosts: [new URL(url).hostname],
    },
    guild,
    gateway,
    faults,
    requests,
    rejected,
    dropSession: (options) => gateway.dropSession(options),
    holdEvents: () => gateway.holdEvents(),
    onChange: (listener) => guild.onChange(listener),
    close: () => {
      gateway.close();
      return close();
    },
  };
}
