import { randomUUID } from "node:crypto";
import type { Guild } from "../guild.ts";
import type { Ids } from "../layout.ts";
import { bitsOf, type Permission, sees } from "../permissions.ts";
import { tagsFrom } from "../routes/channels.ts";
import { activeThreads, removeThread } from "../threads.ts";
import type { Channel, Ref } from "../types.ts";
import { wireChannel, wireRole, wireThreadList } from "../wire.ts";

export interface Admin {
  /** Changes an overwrite of `channel`, or else the role itself. `who` is the bot unless given. */
  setPermissions(o: { who?: "bot" | "everyone"; channel?: Ref; allow?: Permission[]; deny?: Permission[] }): void;
  addTags(forum: Ref, tags: (string | { name: string; moderated?: boolean; emoji_name?: string })[]): void;
  deleteChannel(channel: Ref): void;
  /** As if the few minutes for which Discord remembers a nonce had passed. */
  expireNonces(): void;
  /** Links handed out so far stop working; fetching a message again gives fresh ones. */
  expireAttachmentUrls(): void;
}

/** What the server's owner, or the passing of time, does. */
export function admin(guild: Guild, ids: Ids): Admin {
  const announce = (name: string, channel: Channel): void =>
    guild.publish({ name, data: () => wireChannel(guild, channel) });
  const visible = (): Channel[] => guild.topChannels().filter((channel) => sees(guild, guild.bot, channel));

  function changeRole(id: string, allow: bigint, deny: bigint): void {
    const role = guild.roles.get(id);
    if (!role) return;
    role.permissions = (role.permissions & ~deny) | allow;
    guild.publish({ name: "GUILD_ROLE_UPDATE", data: () => ({ role: wireRole(guild, role) }) });
  }

  function changeOverwrite(channel: Channel, id: string, allow: bigint, deny: bigint): void {
    const old = channel.overwrites.find((one) => one.id === id) ?? { allow: 0n, deny: 0n };
    channel.overwrites = [
      ...channel.overwrites.filter((one) => one !== old),
      { id, type: id === guild.id ? 0 : 1, allow: (old.allow & ~deny) | allow, deny: (old.deny & ~allow) | deny },
    ];
  }

  return {
    setPermissions({ who = "bot", channel: ref, allow = [], deny = [] }) {
      const before = visible();
      const target = ref && guild.channel(ref);
      if (target) changeOverwrite(target, who === "bot" ? ids.bot : guild.id, bitsOf(...allow), bitsOf(...deny));
      else changeRole(who === "bot" ? ids.roles.bot : guild.id, bitsOf(...allow), bitsOf(...deny));

      const after = visible();
      for (const channel of guild.topChannels()) {
        const [saw, seesNow] = [before.includes(channel), after.includes(channel)];
        if (channel === target || saw !== seesNow) announce("CHANNEL_UPDATE", channel);
        if (saw || !seesNow) continue;
        const threads = activeThreads(guild).filter(({ parentId }) => parentId === channel.id);
        const data = (): object => ({ channel_ids: [channel.id], ...wireThreadList(guild, threads) });
        guild.publish({ name: "THREAD_LIST_SYNC", data });
      }
    },
    addTags(ref, tags) {
      const forum = guild.channel(ref);
      const added = tags.map((tag) => (typeof tag === "string" ? { name: tag } : tag));
      forum.availableTags = tagsFrom([...forum.availableTags, ...added]);
      announce("CHANNEL_UPDATE", forum);
    },
    deleteChannel(ref) {
      const channel = guild.channel(ref);
      for (const thread of guild.threads()) if (thread.parentId === channel.id) removeThread(guild, thread);
      announce("CHANNEL_DELETE", channel);
      channel.deleted = true;
    },
    expireNonces: () => guild.nonces.clear(),
    expireAttachmentUrls() {
      guild.signingKey = randomUUID();
    },
  };
}
