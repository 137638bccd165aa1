import { type APIThreadChannel, GatewayDispatchEvents } from "discord.js";
import { channelFrom } from "../src/discord/read.ts";
import { threadOf } from "../src/intake/posts.ts";
import { type GatewayEvent, lookAt } from "./event.ts";

export default {
  name: GatewayDispatchEvents.ThreadUpdate,
  async handle(bot, thread): Promise<void> {
    // A new title is new text for the guard. Tags and archiving change nothing that we read.
    const stored = await threadOf(bot.studio.db, thread.id);
    const { hint } = channelFrom(thread as APIThreadChannel);
    if (stored && !stored.backlog && stored.hint !== hint) await lookAt(bot, thread.guild_id, thread.id, true);
  },
} satisfies GatewayEvent<GatewayDispatchEvents.ThreadUpdate>;
