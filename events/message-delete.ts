import { GatewayDispatchEvents } from "discord.js";
import type { Bot } from "../src/bot/bot.ts";
import { type GatewayEvent, lookAt } from "./event.ts";

export async function messagesDeleted(
  bot: Bot,
  guildId: string | undefined,
  channelId: string,
  ids: string[],
): Promise<void> {
  if (channelId === bot.server.settings.botChannel) {
    await bot.channel.deleted(ids);
    bot.studio.changes.emit("flag");
  }
  await lookAt(bot, guildId, channelId, true);
}

export default {
  name: GatewayDispatchEvents.MessageDelete,
  handle: (bot, { guild_id, channel_id, id }): Promise<void> => messagesDeleted(bot, guild_id, channel_id, [id]),
} satisfies GatewayEvent<GatewayDispatchEvents.MessageDelete>;
