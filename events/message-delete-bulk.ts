import { GatewayDispatchEvents } from "discord.js";
import type { GatewayEvent } from "./event.ts";
import { messagesDeleted } from "./message-delete.ts";

export default {
  name: GatewayDispatchEvents.MessageDeleteBulk,
  handle: (bot, { guild_id, channel_id, ids }): Promise<void> => messagesDeleted(bot, guild_id, channel_id, ids),
} satisfies GatewayEvent<GatewayDispatchEvents.MessageDeleteBulk>;
