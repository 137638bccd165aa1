import { z } from "zod";
import type { Guild } from "../guild.ts";
import { botNeeds, permissionsOf, sees, visibleChannel } from "../permissions.ts";
import { parse, Refusal } from "../refusal.ts";
import { bits, distinct, filled, id, upTo } from "../schemas/values.ts";
import { snowflake } from "../snowflake.ts";
import { type Channel, isThread, type Tag } from "../types.ts";
import { wireChannel } from "../wire.ts";
import type { Routes } from "./route.ts";
import { patchThread } from "./threads.ts";

const tag = z.object({
  id: id.nullish(),
  name: filled(20),
  moderated: z.boolean().nullish(),
  emoji_name: z.string().nullish(),
});
const overwrite = z.object({ id, type: z.literal([0, 1]), allow: bits.default(0n), deny: bits.default(0n) });
const change = z.object({
  name: filled(100).nullish(),
  topic: upTo(4096).nullish(),
  parent_id: id.nullish(),
  flags: z.int().nullish(),
  available_tags: z.array(tag).nullish(),
  permission_overwrites: z.array(overwrite).max(100).nullish(),
});
const creation = change.extend({ name: filled(100), type: z.literal([0, 4, 15]).default(0) });

export const channelRoutes: Routes = {
  "GET /guilds/:guild/channels": ({ guild }) =>
    guild
      .topChannels()
      .filter((channel) => sees(guild, guild.bot, channel))
      .map((channel) => wireChannel(guild, channel)),

  "POST /guilds/:guild/channels": ({ guild, body }) => {
    const given = parse(creation, body);
    botNeeds(guild, "ManageChannels");
    const channel = guild.addChannel({ ...fieldsFrom(guild, given), type: given.type, name: given.name });
    guild.publish({ name: "CHANNEL_CREATE", data: () => wireChannel(guild, channel) });
    return wireChannel(guild, channel);
  },

  "GET /channels/:channel": ({ guild }, channelId) => wireChannel(guild, visibleChannel(guild, channelId)),

  "PATCH /channels/:channel": ({ guild, body }, channelId) => {
    const channel = visibleChannel(guild, channelId);
    if (isThread(channel)) return patchThread(guild, channel, body);
    const given = parse(change, body);
    botNeeds(guild, "ManageChannels", channel);
    if (given.permission_overwrites) botNeeds(guild, "ManageRoles", channel);
    Object.assign(channel, fieldsFrom(guild, given));
    guild.publish({ name: "CHANNEL_UPDATE", data: () => wireChannel(guild, channel) });
    return wireChannel(guild, channel);
  },
};

function fieldsFrom(guild: Guild, given: z.output<typeof change>): Partial<Channel> {
  const { name, topic, flags, parent_id: parentId, permission_overwrites: overwrites, available_tags: tags } = given;
  const lacking = ~permissionsOf(guild, guild.bot);
  if (overwrites?.some(({ allow, deny }) => (allow | deny) & lacking)) throw new Refusal("noPermission");
  const fields = { name, topic, flags, parentId, overwrites, availableTags: tags && tagsFrom(tags) };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined && value !== null));
}

/** The list is replaced whole: a tag sent without its id becomes a new tag. */
export function tagsFrom(given: z.output<typeof tag>[]): Tag[] {
  if (given.length > 20) throw new Refusal("tooManyTags");
  if (!distinct(given.map(({ name }) => name))) throw new Refusal("repeatedTag");
  return given.map(({ id, name, moderated, emoji_name }) => ({
    id: id ?? snowflake(),
    name,
    moderated: moderated ?? false,
    emoji_name: emoji_name ?? null,
  }));
}
