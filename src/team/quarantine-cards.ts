import { ButtonStyle } from "discord.js";
import { and, eq, inArray, isNull, or } from "drizzle-orm";
import { button, discordLink, rows } from "../discord/components.ts";
import { codeBlock, literal } from "../discord/escape.ts";
import { count, oneLine } from "../platform/text.ts";
import { flags, players, posts } from "../store/schema.ts";
import type { Db } from "../store/store.ts";
import { onDiscord } from "../tickets/names.ts";
import type { PrivateChannel } from "./private-channel.ts";

/** One author cannot bury the channel: their further flags wait until the team has ruled on these. */
const openPerAuthor = 3;

/** Rule 17: the evidence goes to the team once. It comes off the card when the flag is settled or the post is gone. */
export async function showQuarantine(db: Db, channel: PrivateChannel, guild: string): Promise<void> {
  const showing = (await channel.keysLike("flag:")).map((key) => Number(key.slice("flag:".length)));
  const found = await db
    .select({
      flag: flags,
      handle: players.handle,
      post: { threadId: posts.threadId, text: posts.text, images: posts.images },
    })
    .from(flags)
    .leftJoin(posts, and(eq(posts.id, flags.postId), eq(posts.revision, flags.revision), eq(posts.stage, "flagged")))
    .leftJoin(players, eq(players.id, flags.authorId))
    .where(or(and(isNull(flags.ruling), eq(posts.stage, "flagged")), inArray(flags.id, showing)))
    .orderBy(flags.id);

  const open = new Map<string, number>();
  for (const { flag, post, handle } of found) {
    const key = `flag:${flag.id}`;
    if (!post) {
      const ruled = flag.ruling && `${flag.ruling} by ${literal(flag.ruledBy ?? "")}`;
      await channel.show(key, {
        content: `🛡️ Quarantined post ${flag.id} (${flag.move}): ${ruled ?? "edited or deleted since"}.`,
      });
      await channel.retire(key);
      continue;
    }
    open.set(flag.authorId, (open.get(flag.authorId) ?? 0) + 1);
    if ((open.get(flag.authorId) ?? 0) > openPerAuthor) continue;
    const where = onDiscord(post.threadId)
      ? discordLink(guild, post.threadId, flag.postId)
      : `GitHub ${post.threadId.replace("-", " ")}`;
    await channel.show(key, {
      content: [
        `🛡️ **Quarantined post ${flag.id}** (${flag.move}) from ${literal(handle ?? "a player")}. I did nothing with it. ${where}`,
        literal(oneLine(flag.reason, 250)),
        codeBlock(post.text, 1100),
        post.images.length > 0 ? `It also has ${count(post.images.length, "picture")}.` : "",
      ]
        .join("\n")
        .trim(),
      components: rows([
        button("Release", ["flag", flag.id, "released"], ButtonStyle.Success),
        button("Dismiss", ["flag", flag.id, "dismissed"], ButtonStyle.Danger),
      ]),
    });
  }
}
