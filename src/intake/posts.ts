import { and, asc, eq, getTableColumns, inArray, or, sql } from "drizzle-orm";
import { maskTokens } from "../guard/mask.ts";
import type { Meter } from "../model/meter.ts";
import { untrusted } from "../model/prompts.ts";
import { clip, storable } from "../platform/text.ts";
import { type Payer, storedMeter } from "../spend/meter.ts";
import { type PostStage, players, posts, threads } from "../store/schema.ts";
import type { Db } from "../store/store.ts";
import type { Studio } from "../studio/studio.ts";
import type { Image } from "../workshop/contract.ts";

export type PostRow = typeof posts.$inferSelect;
/** Pictures can run to megabytes, so they are loaded only for a model call that will show them. */
export type Post = Omit<PostRow, "images"> & { pictures: number };
export type Illustrated = Post & { images: Image[] };
export type Thread = typeof threads.$inferSelect;
export type Incoming = Pick<Post, "id" | "threadId" | "authorId" | "text" | "revision" | "postedAt"> &
  Partial<Pick<PostRow, "images" | "unread" | "repliesTo">> & { handle: string };

/** One author's posts in one thread, oldest first. */
export type Batch = [Post, ...Post[]];

const context = { posts: 20, characters: 60_000, images: 8, imageBytes: 24_000_000 };

/** Stores a new post, or a new revision of one. Either way it must pass the guard before anything else reads it. */
export async function storePost(db: Db, { handle, ...post }: Incoming): Promise<void> {
  const row = {
    ...post,
    text: maskTokens(storable(post.text)),
    images: post.images ?? [],
    unread: post.unread ?? [],
    stage: "unscreened" as const,
    storedAt: new Date(),
  };
  await db.transaction(async (tx) => {
    await tx
      .insert(players)
      .values({ id: post.authorId, handle })
      .onConflictDoUpdate({ target: players.id, set: { handle } });
    await tx.insert(posts).values(row).onConflictDoUpdate({ target: posts.id, set: row });
  });
}

type Version = Pick<Post, "id" | "revision" | "stage">;

function asItWas({ id, revision, stage }: Version): ReturnType<typeof and> {
  return and(eq(posts.id, id), eq(posts.revision, revision), eq(posts.stage, stage));
}

/** False if the post was edited or deleted meanwhile, in which case the verdict was about other text. */
export async function advance(
  db: Db,
  post: Version,
  change: Partial<PostRow> & { stage: PostStage },
): Promise<boolean> {
  return (await db.update(posts).set(change).where(asItWas(post)).returning({ id: posts.id })).length > 0;
}

/** Inside a transaction, they also stay unchanged until it ends. */
export async function unchanged(db: Db, batch: Batch): Promise<boolean> {
  const found = await db
    .select({ id: posts.id })
    .from(posts)
    .where(or(...batch.map(asItWas)))
    .for("update");
  return found.length === batch.length;
}

/** Calls that read a thread are filed under it, so that deleting one of its posts can delete their transcripts. */
export function meterFor({ db, settings }: Studio, threadId: string, payer: Payer): Meter {
  return { ...storedMeter(db, settings.limits, payer), about: `thread-${threadId}` };
}

export async function threadOf(db: Db, id: string): Promise<Thread | undefined> {
  const [thread] = await db.select().from(threads).where(eq(threads.id, id));
  return thread;
}

const { images: _, ...wordsOnly } = getTableColumns(posts);

export function postsAt(db: Db, threadId: string, stages: PostStage[]): Promise<Post[]> {
  return db
    .select({ ...wordsOnly, pictures: sql<number>`jsonb_array_length(${posts.images})` })
    .from(posts)
    .where(and(eq(posts.threadId, threadId), inArray(posts.stage, stages)))
    .orderBy(asc(posts.postedAt), asc(posts.id));
}

/** None if the post was edited meanwhile, since those pictures may not have been screened. */
export async function picturesOf(db: Db, { id, revision, pictures }: Post): Promise<Image[]> {
  if (pictures === 0) return [];
  const [row] = await db
    .select({ images: posts.images })
    .from(posts)
    .where(and(eq(posts.id, id), eq(posts.revision, revision)));
  return row?.images ?? [];
}

/** What a worker may read of a thread (rule 18). A bystander's post is in it only if triage tied it to a ticket. */
export async function screenedPosts(db: Db, threadId: string): Promise<Illustrated[]> {
  const owner = (await threadOf(db, threadId))?.ownerId;
  const screened = await postsAt(db, threadId, ["to-triage", "to-answer", "done"]);
  return fitted(
    db,
    screened.filter(({ stage, authorId }) => stage === "done" || authorId === owner),
  );
}

/** All that passed the guard, for the calls that must follow who is talking to whom. */
export async function screenedTalk(db: Db, threadId: string): Promise<Illustrated[]> {
  return fitted(db, await postsAt(db, threadId, ["to-triage", "to-answer", "done", "aside"]));
}

/** The opening post and the newest ones, cut to what one model call can take. */
async function fitted(db: Db, all: Post[]): Promise<Illustrated[]> {
  const [first, ...rest] = all.filter((post) => post.text);
  if (!first) return [];
  // The opening post and the newest get their full share before older ones do.
  const left = { ...context };
  const kept: Illustrated[] = [];
  for (const post of [first, ...rest.slice(1 - context.posts).reverse()]) {
    const text = clip(post.text, Math.max(500, Math.floor(left.characters / 2)));
    const room = left.images > 0 && left.imageBytes > 0;
    const images = (room ? await picturesOf(db, post) : []).filter(({ base64 }) => {
      left.imageBytes -= base64.length;
      return left.images-- > 0 && left.imageBytes > 0;
    });
    left.characters -= text.length;
    kept.splice(1, 0, { ...post, text, images });
  }
  return kept;
}

/** Models get roles, not names: only code writes a handle (rule 24). */
export function conversationOf(
  list: Illustrated[],
  speakerId: string,
  fresh: Post[],
): { text: string; images: Image[] } {
  const label = (post: Post): string =>
    `${post.authorId === speakerId ? "this player" : "another player"}, ${fresh.some(({ id }) => id === post.id) ? "new" : "earlier"}`;
  return {
    text: list.map((post) => untrusted(label(post), post.text)).join("\n"),
    images: list.flatMap((post) => post.images),
  };
}

export async function handleOf(db: Db, playerId: string): Promise<string | null> {
  const [player] = await db.select().from(players).where(eq(players.id, playerId));
  return player?.handle ?? null;
}

/**
 * Rule 17: a flag on a player's own words, or on the opening post, stalls what the bot does for them in that thread.
 * A bystander's does not. After a dismissed opening post, only new words of theirs give it something to go on.
 */
export async function isStalled(db: Db, threadId: string, playerId: string): Promise<boolean> {
  const theirs = await db
    .select({ stage: posts.stage })
    .from(posts)
    .where(and(eq(posts.threadId, threadId), or(eq(posts.id, threadId), eq(posts.authorId, playerId))));
  if (theirs.some(({ stage }) => stage === "unscreened" || stage === "flagged")) return true;
  return theirs.length > 0 && theirs.every(({ stage }) => stage === "dismissed");
}

export function toAnotherPlayer({ repliesTo, authorId }: Post): boolean {
  return repliesTo !== null && repliesTo !== authorId;
}

/** Everyone else in a thread is a bystander. */
export function reportsIn({ ledger }: Studio, thread: Thread, playerId: string): boolean {
  return playerId === thread.ownerId || ledger.inThread(thread.id).some(({ reporterId }) => reporterId === playerId);
}
