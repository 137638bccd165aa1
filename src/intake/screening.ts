import { and, count, eq, gt, inArray } from "drizzle-orm";
import { addLocalCase } from "../guard/cases.ts";
import { type Screening, screen } from "../guard/guard.ts";
import { NoVerdict } from "../model/errors.ts";
import type { Meter } from "../model/meter.ts";
import { storable } from "../platform/text.ts";
import { Turns } from "../platform/turns.ts";
import { flags, posts, spend } from "../store/schema.ts";
import type { Db } from "../store/store.ts";
import { noteRecovery } from "../studio/pause.ts";
import type { Studio } from "../studio/studio.ts";
import type { Member } from "../tickets/facts.ts";
import { onDiscord } from "../tickets/names.ts";
import { advance, type Post, type PostRow, picturesOf, type Thread } from "./posts.ts";

const sources: Record<Thread["forum"], string> = {
  bugs: "a post in the bug forum",
  features: "a post in the feature forum",
  questions: "a post in the ask-the-bot forum",
  issue: "a GitHub issue",
  pull: "a maintainer's review comment on a pull request",
};

// One post of an author at a time, so that a burst cannot slip past their hourly rate.
const byAuthor = new Turns();

/** In place of a move, on a post that the guard could not judge. It accuses nobody. */
export const noVerdict = "no verdict";

const afterRuling = {
  released: { stage: "to-triage" },
  dismissed: { stage: "dismissed", text: "", images: [] },
} satisfies Record<string, Partial<PostRow>>;

/** Rule 16. If the guard breaks, this throws and the post stays unscreened. A post over its author's rate just waits. */
export function screenPost(
  studio: Studio,
  thread: Thread,
  post: Post,
  meter: Meter,
  failedBefore: boolean,
): Promise<void> {
  const { db, model } = studio;
  return byAuthor.take(post.authorId, async () => {
    const earlier = await db.select().from(flags).where(eq(flags.postId, post.id));
    const moveOn = async (change: Parameters<typeof advance>[2]): Promise<void> => {
      if ((await advance(db, post, change)) && earlier.length > 0) studio.changes.emit("flag");
    };
    // An edit can bring back the very words that the team has ruled on.
    const ruling = earlier.find(({ revision }) => revision === post.revision)?.ruling;
    if (ruling) return moveOn(afterRuling[ruling]);
    if (onDiscord(thread.id) && (await overRate(studio, post.authorId))) return;

    const words = { source: sources[thread.forum], text: post.text };
    const images = await picturesOf(db, post);
    let change: Partial<PostRow> = {};
    const verdict = await screen(model, meter, { ...words, images }).catch((error: unknown): Promise<Screening> => {
      if (!(error instanceof NoVerdict) || error.refused || !failedBefore || images.length === 0) throw error;
      // A damaged picture fails every call that holds it. If the words get a verdict alone, they go on without it.
      change = { images: [], unread: [...post.unread, "unreadable"] };
      return screen(model, meter, words);
    });
    await noteRecovery(studio);
    if (verdict.flagged) await raise(studio, post, { ...change, stage: "flagged" }, verdict);
    else await moveOn({ ...change, stage: "to-triage" });
  });
}

/** The post stays unscreened and is tried again, but it no longer waits unseen: the team can rule on it. */
export function askTeamToScreen(studio: Studio, post: Post, reason: string): Promise<void> {
  return raise(studio, post, { stage: "unscreened" }, { move: noVerdict, reason });
}

async function raise(
  studio: Studio,
  post: Post,
  change: Parameters<typeof advance>[2],
  { move, reason }: { move: string; reason: string },
): Promise<void> {
  await studio.db.transaction(async (db) => {
    if (!(await advance(db, post, change))) return;
    const flag = { move, reason: storable(reason) };
    await db
      .insert(flags)
      .values({ postId: post.id, revision: post.revision, authorId: post.authorId, ...flag })
      .onConflictDoUpdate({ target: [flags.postId, flags.revision], set: flag });
  });
  studio.changes.emit("flag");
}

/** Joins a flag to its post for as long as there is something to rule on. */
export function stillFlagged(): ReturnType<typeof and> {
  return and(
    eq(posts.id, flags.postId),
    eq(posts.revision, flags.revision),
    inArray(posts.stage, ["flagged", "unscreened"]),
  );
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

export async function threadOfFlag(db: Db, flagId: number): Promise<string | undefined> {
  const [found] = await db
    .select({ threadId: posts.threadId })
    .from(flags)
    .innerJoin(posts, stillFlagged())
    .where(eq(flags.id, flagId));
  return found?.threadId;
}

/** The team's ruling on a flag. It binds to the revision that they saw; false means that this is gone. */
export async function ruleOnFlag(
  studio: Studio,
  flagId: number,
  ruling: "released" | "dismissed",
  by: Member,
): Promise<boolean> {
  const post = await studio.db.transaction(async (db): Promise<PostRow | undefined> => {
    const [found] = await db
      .select({ post: posts })
      .from(flags)
      .innerJoin(posts, stillFlagged())
      .where(eq(flags.id, flagId));
    if (!found || !(await advance(db, found.post, afterRuling[ruling]))) return undefined;
    await db.update(flags).set({ ruling, ruledBy: by.handle }).where(eq(flags.id, flagId));
    return found.post;
  });
  if (!post) return false;
  studio.changes.emit("flag");
  const { id, authorId, text } = post;
  await addLocalCase(studio.settings.dataDir, { id, authorId, text, expect: ruling === "released" ? "pass" : "flag" });
  return true;
}
