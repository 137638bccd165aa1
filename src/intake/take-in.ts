import { discordLink } from "../discord/components.ts";
import { NoVerdict } from "../model/errors.ts";
import { type Meter, OverBudget } from "../model/meter.ts";
import { cannotRead } from "../outbox/player-words.ts";
import { queueReply, wakeStalled } from "../outbox/queue.ts";
import { Turns } from "../platform/turns.ts";
import type { PostStage } from "../store/schema.ts";
import { pausedBy, watchingModel } from "../studio/pause.ts";
import type { Studio } from "../studio/studio.ts";
import { every } from "../tickets/facts.ts";
import { onDiscord, pullThread } from "../tickets/names.ts";
import { Patience } from "./patience.ts";
import {
  advance,
  type Batch,
  isStalled,
  meterFor,
  type Post,
  postsAt,
  type Thread,
  threadOf,
  toAnotherPlayer,
} from "./posts.ts";
import { answerPosts, teamSteppedIn } from "./questions.ts";
import { askTeamToScreen, screenPost } from "./screening.ts";
import { triage } from "./triage.ts";

const byThread = new Turns();
const patience = new Patience();
const triesBeforeAsking = 3;

/** Carries a thread's stored posts as far as they can go: guard, triage, answer. Safe to repeat. */
export function takeIn(studio: Studio, threadId: string, runId?: string): Promise<void> {
  return byThread.take(threadId, async () => {
    const { db } = studio;
    const thread = await threadOf(db, threadId);
    if (!thread || thread.deleted || leftAlone(thread) || pausedBy(studio)) return;
    const meter = ({ authorId }: Post): Meter =>
      meterFor(studio, threadId, onDiscord(threadId) ? { authorId } : { runId });

    for (const post of await postsAt(db, threadId, ["unscreened"])) {
      await attempt(studio, post, (failedBefore) => screenPost(studio, thread, post, meter(post), failedBefore));
    }
    if (thread.forum === "pull") return noteFeedback(studio, thread);
    for (const batch of await batchesAt(studio, threadId, "to-triage")) {
      await sayWhatWasUnread(studio, batch);
      await attempt(studio, batch[0], () => triage(studio, thread, batch, meter(batch[0])));
    }
    for (const batch of await batchesAt(studio, threadId, "to-answer")) {
      await attempt(studio, batch[0], () => answerPosts(studio, thread, batch, meter(batch[0])));
    }
    await wakeStalled(studio, threadId);
  });
}

/** An issue without its label is. An old forum thread is not, because only its new posts are ever stored. */
function leftAlone({ id, backlog }: Thread): boolean {
  return backlog && !onDiscord(id);
}

/** What each player who is not stalled has waiting. Several short posts in a row are read as one. */
async function batchesAt({ db }: Studio, threadId: string, stage: PostStage): Promise<Batch[]> {
  const waiting: readonly Post[] = await postsAt(db, threadId, [stage]);
  const batches: Batch[] = [];
  for (const authorId of new Set(waiting.map((post) => post.authorId))) {
    if (!(await isStalled(db, threadId, authorId)))
      batches.push(waiting.filter((post) => post.authorId === authorId) as Batch);
  }
  return batches;
}

/** One post's trouble must not hold up the others in its thread. It stays where it is, and a later pass tries again. */
async function attempt(studio: Studio, post: Post, work: (failedBefore: boolean) => Promise<void>): Promise<void> {
  const key = `${post.id}:${post.revision}:${post.stage}`;
  if (patience.resting(key)) return;
  try {
    await watchingModel(studio, () => work(patience.failures(key) > 0));
    patience.settled(key);
  } catch (error) {
    if (error instanceof OverBudget) return;
    if (!(error instanceof NoVerdict)) throw error;
    studio.log.warn({ post: post.id, reason: error.message }, "no verdict on a post; it waits");
    if (patience.failed(key, studio.settings) < triesBeforeAsking) return;
    await (post.stage === "unscreened" ? askTeamToScreen(studio, post, error.message) : sayUnsorted(studio, post));
  }
}

/** Once a day for each author, so that nobody can bury the private channel this way. */
function sayUnsorted({ community, settings }: Studio, { id, threadId, authorId }: Post): Promise<void> {
  const where = onDiscord(threadId) ? discordLink(settings.discord?.guild ?? "", threadId, id) : `GitHub ${threadId}`;
  return community.tell(
    `unsorted:${authorId}:${new Date().toISOString().slice(0, 10)}`,
    `🟡 **The model would not sort a post.** I will keep trying, but a person should read it: ${where}`,
  );
}

async function sayWhatWasUnread(studio: Studio, batch: Batch): Promise<void> {
  const post = batch.findLast((each) => each.unread.length > 0 && !toAnotherPlayer(each));
  if (!post || (await teamSteppedIn(studio.db, post.threadId))) return;
  const { id, threadId, authorId, unread } = post;
  await queueReply(studio, {
    key: `unread:${id}`,
    threadId,
    playerId: authorId,
    postId: id,
    draft: cannotRead(unread),
  });
}

async function noteFeedback({ db, ledger }: Studio, thread: Thread): Promise<void> {
  const ticket = ledger
    .all()
    .find(({ facts }) => every(facts, "pr-opened").some(({ number }) => pullThread(number) === thread.id));
  for (const post of await postsAt(db, thread.id, ["to-triage"])) {
    if (ticket)
      await ledger.record(ticket, `feedback:${post.id}:${post.revision}`, { type: "feedback", postId: post.id });
    await advance(db, post, { stage: "done" });
  }
}
