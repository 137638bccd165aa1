import { and, eq, inArray, ne } from "drizzle-orm";
import { answer } from "../answers/answer.ts";
import { Knowledge } from "../answers/knowledge.ts";
import type { Meter } from "../model/meter.ts";
import { untrusted } from "../model/prompts.ts";
import { queueReply } from "../outbox/queue.ts";
import { notes, replies, threads } from "../store/schema.ts";
import type { Db } from "../store/store.ts";
import type { Studio } from "../studio/studio.ts";
import { advance, conversationOf, type Post, screenedPosts } from "./posts.ts";

const shelves = new WeakMap<Studio, { commit: string; knowledge: Knowledge }>();

/** Indexes the owner's sources again if the default branch has moved. */
export async function refreshKnowledge(studio: Studio): Promise<Knowledge> {
  const { repository, settings } = studio;
  const { commit } = await repository.fetchHead(settings.github.branch);
  let shelf = shelves.get(studio);
  if (shelf?.commit !== commit) {
    shelf = {
      commit,
      knowledge: new Knowledge(await repository.files(commit, settings.knowledge.files), settings.knowledge.links),
    };
    shelves.set(studio, shelf);
  }
  return shelf.knowledge;
}

export async function teamSteppedIn(db: Db, threadId: string): Promise<boolean> {
  const found = await db
    .select({ id: notes.id })
    .from(notes)
    .innerJoin(threads, eq(threads.id, notes.channelId))
    .where(and(eq(notes.channelId, threadId), ne(notes.authorId, threads.ownerId)))
    .limit(1);
  return found.length > 0;
}

export async function answerPost(studio: Studio, post: Post, meter: Meter): Promise<void> {
  const { db } = studio;
  const key = `answer:${post.id}`;
  const earlier = await db
    .select({ key: replies.key, draft: replies.draft, state: replies.state })
    .from(replies)
    .where(and(eq(replies.threadId, post.threadId), inArray(replies.purpose, ["answer", "refusal", "gap"])))
    .orderBy(replies.id);
  const toAnotherPlayer = post.repliesTo !== null && post.repliesTo !== post.authorId;
  if (!toAnotherPlayer && !earlier.some((reply) => reply.key === key) && !(await teamSteppedIn(db, post.threadId))) {
    const { text, images } = conversationOf(await screenedPosts(db, post.threadId), post.authorId, [post]);
    const last = earlier.findLast((reply) => reply.state === "sent");
    const conversation = last ? `${text}\n${untrusted("your last reply, before the new post", last.draft)}` : text;
    const knowledge = shelves.get(studio)?.knowledge ?? (await refreshKnowledge(studio));
    const { kind, ...written } = await answer(studio.model, meter, knowledge, {
      conversation,
      images,
      searchWords: post.searchWords,
    });
    const to = { threadId: post.threadId, playerId: post.authorId, postId: post.id };
    await queueReply(studio, { key, ...to, ...written, author: "model", purpose: kind });
  }
  await advance(db, post, { stage: "done" });
}
