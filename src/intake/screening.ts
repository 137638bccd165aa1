import { and, count, eq, gt } from "drizzle-orm";
import { addLocalCase } from "../guard/cases.ts";
import { screen } from "../guard/guard.ts";
import type { Meter } from "../model/meter.ts";
import { storable } from "../platform/text.ts";
import { Turns } from "../platform/turns.ts";
import { flags, posts, spend } from "../store/schema.ts";
import { noteRecovery } from "../studio/pause.ts";
import type { Studio } from "../studio/studio.ts";
import type { Member } from "../tickets/facts.ts";
import { onDiscord } from "../tickets/names.ts";
import { advance, type Post, type Thread } from "./posts.ts";

const sources: Record<Thread["forum"], string> = {
  bugs: "a post in the bug forum",
  features: "a post in the feature forum",
  questions: "a post in the ask-the-bot forum",
  issue: "a GitHub issue",
  pull: "a maintainer's review comment on a pull request",
};

// One post of an author at a time, so that a burst cannot slip past their hourly rate.
const byAuthor = new Turns();

/** Rule 16. If the guard breaks, this throws and the post stays unscreened. A post over its author's rate just waits. */
export function screenPost(studio: Studio, thread: Thread, post: Post, meter: Meter): Promise<void> {
  return byAuthor.take(post.authorId, async () => {
    if (onDiscord(thread.id) && (await overRate(studio, post.authorId))) return;
    const verdict = await screen(studio.model, meter, {
      source: sources[thread.forum],
      text: post.text,
      images: post.images,
    });
    await noteRecovery(studio);
    if (!verdict.flagged) {
      await advance(studio.db, post, { stage: "to-triage" });
      return;
    }
    await studio.db.transaction(async (db) => {
      if (!(await advance(db, post, { stage: "flagged" }))) return;
      const flag = { move: verdict.move, reason: storable(verdict.reason), ruling: null };
      await db
        .insert(flags)
        .values({ postId: post.id, revision: post.revision, authorId: post.authorId, ...flag })
        .onConflictDoUpdate({ target: [flags.postId, flags.revision], set: flag });
    });
    studio.changes.emit("flag");
  });
}

async function overRate({ db, settings }: Studio, authorId: string): Promise<boolean> {
  const lastHour = and(
    eq(spend.authorId, authorId),
    eq(spend.role, "guard"),
    gt(spend.usd, 0),
    gt(spend.at, new Date(Date.now() - 3_600_000)),
  );
  const [row] = await db.select({ screened: count() }).from(spend).where(lastHour);
  return (row?.screened ?? 0) >= settings.limits.authorPostsPerHour;
}

/** The team's ruling on a flag. It binds to the revision that they saw; undefined means that this is gone. */
export async function ruleOnFlag(
  studio: Studio,
  flagId: number,
  ruling: "released" | "dismissed",
  by: Member,
): Promise<Post | undefined> {
  const post = await studio.db.transaction(async (db): Promise<Post | undefined> => {
    const [found] = await db
      .select({ post: posts })
      .from(flags)
      .innerJoin(posts, and(eq(posts.id, flags.postId), eq(posts.revision, flags.revision), eq(posts.stage, "flagged")))
      .where(eq(flags.id, flagId));
    const change =
      ruling === "released" ? { stage: "to-triage" as const } : { stage: "dismissed" as const, text: "", images: [] };
    if (!found || !(await advance(db, found.post, change))) return undefined;
    await db.update(flags).set({ ruling, ruledBy: by.handle }).where(eq(flags.id, flagId));
    return found.post;
  });
  if (!post) return undefined;
  studio.changes.emit("flag");
  const { id, authorId, text } = post;
  await addLocalCase(studio.settings.dataDir, { id, authorId, text, expect: ruling === "released" ? "pass" : "flag" });
  return post;
}
