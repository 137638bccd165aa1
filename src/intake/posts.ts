import { and, asc, eq, inArray } from "drizzle-orm";
import { maskTokens } from "../guard/mask.ts";
import { untrusted } from "../model/prompts.ts";
import { clip, storable } from "../platform/text.ts";
import { type PostStage, players, posts, threads } from "../store/schema.ts";
import type { Db } from "../store/store.ts";
import type { Image } from "../workshop/contract.ts";

export type Post = typeof posts.$inferSelect;
export type Thread = typeof threads.$inferSelect;
export type Incoming = Pick<Post, "id" | "threadId" | "authorId" | "text" | "revision" | "postedAt"> &
  Partial<Pick<Post, "images" | "unread" | "repliesTo">> & { handle: string };

const screenedStages: PostStage[] = ["to-triage", "to-answer", "done"];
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

/** False if the post was edited or deleted meanwhile, in which case the verdict was about other text. */
export async function advance(db: Db, post: Post, change: Partial<Post> & { stage: PostStage }): Promise<boolean> {
  const same = and(eq(posts.id, post.id), eq(posts.revision, post.revision), eq(posts.stage, post.stage));
  return (await db.update(posts).set(change).where(same).returning({ id: posts.id })).length > 0;
}

export async function threadOf(db: Db, id: string): Promise<Thread | undefined> {
  const [thread] = await db.select().from(threads).where(eq(threads.id, id));
  return thread;
}

export function postsAt(db: Db, threadId: string, stages: PostStage[]): Promise<Post[]> {
  return db
    .select()
    .from(posts)
    .where(and(eq(posts.threadId, threadId), inArray(posts.stage, stages)))
    .orderBy(asc(posts.postedAt), asc(posts.id));
}

/** What a model may read of a thread: the opening post and the newest ones that passed the guard. */
export async function screenedPosts(db: Db, threadId: string): Promise<Post[]> {
  const [first, ...rest] = (await postsAt(db, threadId, screenedStages)).filter(
    (post) => post.text || post.images.length > 0,
  );
  if (!first) return [];
  const kept = [first, ...rest.slice(1 - context.posts)];
  // The opening post and the newest get their full share before older ones do.
  const left = { ...context };
  for (const post of [first, ...kept.slice(1).reverse()]) {
    post.text = clip(post.text, Math.max(500, Math.floor(left.characters / 2)));
    post.images = post.images.filter(({ base64 }) => {
      left.imageBytes -= base64.length;
      return left.images-- > 0 && left.imageBytes > 0;
    });
    left.characters -= post.text.length;
  }
  return kept;
}

/** Models get roles, not names: only code writes a handle (rule 24). */
export function conversationOf(list: Post[], speakerId: string, fresh: Post[]): { text: string; images: Image[] } {
  const label = (post: Post): string =>
    `${post.authorId === speakerId ? "this player" : "another player"}, ${fresh.some(({ id }) => id === post.id) ? "new" : "earlier"}`;
  return {
    text: list.map((post) => untrusted(label(post), post.text || "(only a picture)")).join("\n"),
    images: list.flatMap((post) => post.images),
  };
}

export async function handleOf(db: Db, playerId: string): Promise<string | null> {
  const [player] = await db.select().from(players).where(eq(players.id, playerId));
  return player?.handle ?? null;
}

/** Rule 17: a flag on the reporter's own words stalls their thread; a bystander's does not. */
export async function isStalled(db: Db, threadId: string, reporterId: string): Promise<boolean> {
  const waiting = await postsAt(db, threadId, ["unscreened", "flagged", "dismissed"]);
  return waiting.some((post) => post.id === threadId || (post.authorId === reporterId && post.stage !== "dismissed"));
}
