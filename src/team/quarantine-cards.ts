import { ButtonStyle } from "discord.js";
import { and, eq, gt, inArray, isNotNull, isNull, or, sql } from "drizzle-orm";
import { button, discordLink, rows } from "../discord/components.ts";
import { codeBlock, literal } from "../discord/escape.ts";
import { noVerdict, stillFlagged } from "../intake/screening.ts";
import { count, oneLine } from "../platform/text.ts";
import { flags, players, posts } from "../store/schema.ts";
import type { Db } from "../store/store.ts";
import { onDiscord } from "../tickets/names.ts";
import type { PrivateChannel } from "./private-channel.ts";

/** One author cannot bury the channel: their further flags wait until the team has ruled on these. */
const openPerAuthor = 3;
/** A flag that its author edited away or deleted keeps its place this long, or they could post a card a minute. */
const lapsedCountsMs = 3_600_000;

/** Rule 17: the evidence goes to the team once. It comes off the card when the flag is settled or the post is gone. */
export async function showQuarantine(db: Db, channel: PrivateChannel, guild: string): Promise<void> {
  const showing = (await channel.keysLike("flag:")).map((key) => Number(key.slice("flag:".length)));
  const counts = or(isNotNull(posts.id), gt(flags.at, new Date(Date.now() - lapsedCountsMs)));
  const found = await db
    .select({
      flag: flags,
      handle: players.handle,
      post: { threadId: posts.threadId, text: posts.text },
      pictures: sql<number>`jsonb_array_length(${posts.images})`,
    })
    .from(flags)
    .leftJoin(posts, stillFlagged())
    .leftJoin(players, eq(players.id, flags.authorId))
    .where(or(and(isNull(flags.ruling), counts), inArray(flags.id, showing)))
    .orderBy(flags.id);

  const open = new Map<string, number>();
  for (const { flag, post, handle, pictures } of found) {
    const key = `flag:${flag.id}`;
    const unjudged = flag.move === noVerdict;
    const title = unjudged ? `Unscreened post ${flag.id}` : `Quarantined post ${flag.id}`;
    if (!flag.ruling && (post || !unjudged)) open.set(flag.authorId, (open.get(flag.authorId) ?? 0) + 1);
    if (!post || flag.ruling) {
      if (!showing.includes(flag.id)) continue;
      const lapsed = `${unjudged ? "screened, " : ""}edited or deleted since`;
      const outcome = flag.ruling ? `${flag.ruling} by ${literal(flag.ruledBy ?? "")}` : lapsed;
      await channel.show(key, { content: `🛡️ ${title} (${flag.move}): ${outcome}.` });
      await channel.retire(key);
    } else if ((open.get(flag.authorId) ?? 0) <= openPerAuthor) {
      const where = onDiscord(post.threadId)
        ? discordLink(guild, post.threadId, flag.postId)
        : `GitHub ${post.threadId.replace("-", " ")}`;
      const state = unjudged ? "The guard cannot judge it. That is no mark against it." : "I did nothing with it.";
      await channel.show(key, {
        content: [
          `🛡️ **${title}** (${flag.move}) from ${literal(handle ?? "a player")}. ${state} ${where}`,
          literal(oneLine(flag.reason, 250)),
          codeBlock(post.text, 1100),
          pictures > 0 ? `It also has ${count(pictures, "picture")}.` : "",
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
}
