import { GatewayDispatchEvents } from "discord.js";
import { writtenByAPerson } from "../src/discord/read.ts";
import { type GatewayEvent, lookAt } from "./event.ts";

export default {
  name: GatewayDispatchEvents.MessageUpdate,
  async handle(bot, message): Promise<void> {
    // Link previews and pins come as updates too, without an edit time.
    if (writtenByAPerson(message) && message.edited_timestamp)
      await lookAt(bot, message.guild_id, message.channel_id, true);
  },
} satisfies GatewayEvent<GatewayDispatchEvents.MessageUpdate>;
