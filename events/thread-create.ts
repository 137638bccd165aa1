import { GatewayDispatchEvents } from "discord.js";
import type { GatewayEvent } from "./event.ts";

export default {
  name: GatewayDispatchEvents.ThreadCreate,
  async handle({ server, forums }, thread): Promise<void> {
    // Its first message has an event of its own. This only covers the case where that never comes.
    if (thread.newly_created && server.forumOf(thread.parent_id)) forums.expect(thread.id);
  },
} satisfies GatewayEvent<GatewayDispatchEvents.ThreadCreate>;
