import { GatewayDispatchEvents } from "discord.js";
import { writtenByAPerson } from "../src/discord/read.ts";
import { type GatewayEvent, lookAt } from "./event.ts";

export default {
  name: GatewayDispatchEvents.MessageCreate,
  async handle(bot, message): Promise<void> {
    // Never answering a bot is what keeps two of them from talking for ever.
    if (writtenByAPerson(message)) await lookAt(bot, message.guild_id, message.channel_id, false);
  },
} satisfies GatewayEvent<GatewayDispatchEvents.MessageCreate>;
