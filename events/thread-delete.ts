import { GatewayDispatchEvents } from "discord.js";
import type { GatewayEvent } from "./event.ts";

export default {
  name: GatewayDispatchEvents.ThreadDelete,
  async handle({ server, forums, studio, channel, settle }, thread): Promise<void> {
    if (server.forumOf(thread.parent_id)) await forums.readWhole(thread.id);
    if (thread.parent_id !== server.settings.botChannel) return;
    // A design call without its thread could never be decided.
    await channel.deleted([thread.id]);
    await Promise.all(
      studio.ledger
        .all()
        .filter(({ facts }) => facts.some(({ type }) => type === "asked"))
        .map(settle),
    );
  },
} satisfies GatewayEvent<GatewayDispatchEvents.ThreadDelete>;
