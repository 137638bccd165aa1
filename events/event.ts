import type { GatewayDispatchEvents, GatewayDispatchPayload } from "discord.js";
import type { Bot } from "../src/bot/bot.ts";
import { type Channel, readChannel } from "../src/discord/read.ts";
import { readTeamChannel } from "../src/discord/team-notes.ts";
import { takeIn } from "../src/intake/take-in.ts";

type Payload<Name> = GatewayDispatchPayload extends infer Each
  ? Each extends { t: infer T; d: infer D }
    ? Name extends T
      ? D
      : never
    : never
  : never;

/** A raw dispatch, because discord.js drops events for threads and messages that it has not cached. */
export interface GatewayEvent<Name extends GatewayDispatchEvents> {
  name: Name;
  handle(bot: Bot, data: Payload<Name>): Promise<void>;
}

/**
 * Events can be repeated, reordered or lost, so none is believed. Each only says where to look, and the channel is
 * read again from Discord. `whole` reads past the newest messages, for edits and deletions.
 */
export async function lookAt(bot: Bot, guildId: string | undefined, channelId: string, whole: boolean): Promise<void> {
  const { studio, server, forums } = bot;
  if (guildId !== server.settings.guild) return;
  const known = server.channel(channelId);
  const parentId = known ? known.isThread() && known.parentId : (await readChannel(server.rest, channelId)).parentId;
  if (parentId && server.forumOf(parentId)) {
    await (whole ? forums.readWhole : forums.readNew)(channelId);
    await takeIn(studio, channelId);
  } else if (whole && server.teamChannels.includes(parentId || channelId)) {
    // New messages in the team's channels are read when they matter. An edit leaves no trace for that read to find.
    server.needHistory(parentId || channelId);
    const channel: Channel = await readChannel(server.rest, channelId);
    await readTeamChannel(studio, server, channel);
  }
}
