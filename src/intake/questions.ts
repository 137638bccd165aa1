import { and, eq, inArray, ne } from "drizzle-orm";
import { answer } from "../answers/answer.ts";
import { Knowledge } from "../answers/knowledge.ts";
import type { Meter } from "../model/meter.ts";
import { untrusted } from "../model/prompts.ts";
import { queueReply } from "../outbox/queue.ts";
import { digest } from "../platform/digest.ts";
import { Turns } from "../platform/turns.ts";
import { notes, replies, threads } from "../store/schema.ts";
import type { Db } from "../store/store.ts";
import type { Studio } from "../studio/studio.ts";
import {
  advance,
  type Batch,
  conversationOf,
  reportsIn,
  screenedTalk,
  type Thread,
  toAnotherPlayer,
  unchanged,
} from "./posts.ts";

const shelves = new WeakMap<Studio, { commit: string; contents: string; knowledge: Knowledge }>();
const indexing = new Turns();

/** Indexes the owner's sources again if they have changed. Until that is done, answers use the old index. */
export function refreshKnowledge(studio: Studio): Promise<Knowledge> {
  const { repository, settings } = studio;
  return indexing.take("sources", async () => {
    const { commit } = await repository.fetchHead(settings.github.branch);
    const shelf = shelves.get(studio);
    if (shelf?.commit === commit) return shelf.knowledge;
    // Autopilot's run folders hold unfixed bugs, and are for the team.
    const files = await repository.files(commit, [...settings.knowledge.files, "!docs/autopilot"]);
    const contents = digest(files.map(({ path, text }) => digest(path, text)));
    const knowledge =
      shelf?.contents === contents ? shelf.knowledge : await Knowledge.of(files, settings.knowledge.links);
    shelves.set(studio, { commit, contents, knowledge });
    return knowledge;
  });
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

/** One reply for all that a player has asked since the last one. An edit of an answered post gets no second answer. */
export async function answerPosts(studio: Studio, thread: Thread, batch: Batch, meter: Meter): Promise<void> {
  const { db } = studio;
  const earlier = await db
    .select({ postId: replies.postId, draft: replies.draft, state: replies.state })
    .from(replies)
    .where(and(eq(replies.threadId, thread.id), inArray(replies.purpose, ["answer", "refusal", "gap"])))
    .orderBy(replies.id);
  const asked = batch.filter((post) => !toAnotherPlayer(post));
  const post = asked.at(-1);
  if (post && !earlier.some(({ postId }) => postId === post.id) && !(await teamSteppedIn(db, thread.id))) {
    const { text, images } = conversationOf(await screenedTalk(db, thread.id), post.authorId, asked);
    const last = earlier.findLast((reply) => reply.state === "sent");
    const conversation = last ? `${text}\n${untrusted("your last reply, before the new post", last.draft)}` : text;
    const knowledge = shelves.get(studio)?.knowledge ?? (await refreshKnowledge(studio));
    const searchWords = [...new Set(asked.map((each) => each.searchWords))].join(" ");
    const { kind, ...written } = await answer(studio.model, meter, knowledge, { conversation, images, searchWords });
    if (!(await unchanged(db, batch))) return;
    const to = { threadId: thread.id, playerId: post.authorId, postId: post.id };
    await queueReply(studio, { key: `answer:${post.id}`, ...to, ...written, author: "model", purpose: kind });
  }
  const stage = reportsIn(studio, thread, batch[0].authorId) ? "done" : "aside";
  for (const each of batch) await advance(db, each, { stage });
}
