import { NoVerdict } from "../model/errors.ts";
import { type Meter, OverBudget } from "../model/meter.ts";
import { cannotRead } from "../outbox/player-words.ts";
import { queueReply } from "../outbox/queue.ts";
import { Turns } from "../platform/turns.ts";
import { storedMeter } from "../spend/meter.ts";
import { pausedBy, watchingModel } from "../studio/pause.ts";
import type { Studio } from "../studio/studio.ts";
import { every } from "../tickets/facts.ts";
import { onDiscord, pullThread } from "../tickets/names.ts";
import { advance, isStalled, type Post, postsAt, type Thread, threadOf } from "./posts.ts";
import { answerPost } from "./questions.ts";
import { screenPost } from "./screening.ts";
import { triage } from "./triage.ts";

const byThread = new Turns();
/** Posts that a model would not judge, and how many more passes to let by before paying for another try. */
const resting = new Map<string, { failures: number; skip: number }>();

/** Carries a thread's stored posts as far as they can go: guard, triage, answer. Safe to repeat. */
export function takeIn(studio: Studio, threadId: string, runId?: string): Promise<void> {
  return byThread.take(threadId, async () => {
    const { db, settings } = studio;
    const thread = await threadOf(db, threadId);
    if (!thread || thread.deleted || thread.backlog || pausedBy(studio)) return;
    const step = (post: Post, work: (meter: Meter) => Promise<void>): Promise<void> =>
      attempt(studio, post, () =>
        work(storedMeter(db, settings.limits, onDiscord(threadId) ? { authorId: post.authorId } : { runId })),
      );

    for (const post of await postsAt(db, threadId, ["unscreened"])) {
      await step(post, (meter) => screenPost(studio, thread, post, meter));
    }
    if (thread.forum === "pull") return noteFeedback(studio, thread);
    if (await isStalled(db, threadId, thread.ownerId)) return;

    const screened = await postsAt(db, threadId, ["to-triage"]);
    for (const authorId of new Set(screened.map((post) => post.authorId))) {
      const fresh = screened.filter((post) => post.authorId === authorId) as [Post, ...Post[]];
      await sayWhatWasUnread(studio, fresh);
      await step(fresh[0], (meter) => triage(studio, thread, fresh, meter));
    }
    for (const post of await postsAt(db, threadId, ["to-answer"])) {
      await step(post, (meter) => answerPost(studio, post, meter));
    }
  });
}

/** One post's trouble must not hold up the others in its thread. It stays where it is, and a later pass tries again. */
async function attempt(studio: Studio, post: Post, work: () => Promise<void>): Promise<void> {
  const key = `${post.id}:${post.revision}`;
  const rest = resting.get(key);
  if (rest && rest.skip-- > 0) return;
  try {
    await watchingModel(studio, work);
    resting.delete(key);
  } catch (error) {
    if (error instanceof OverBudget) return;
    if (!(error instanceof NoVerdict)) throw error;
    const failures = (rest?.failures ?? 0) + 1;
    resting.set(key, { failures, skip: 2 ** Math.min(failures - 1, 10) - 1 });
    studio.log.warn({ post: post.id, reason: error.message }, "no verdict on a post; it waits");
    studio.changes.emit("state");
  }
}

async function sayWhatWasUnread(studio: Studio, fresh: Post[]): Promise<void> {
  for (const { id, threadId, authorId, unread } of fresh) {
    if (unread.length === 0) continue;
    await queueReply(studio, {
      key: `unread:${id}`,
      threadId,
      playerId: authorId,
      postId: id,
      draft: cannotRead(unread),
    });
  }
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
