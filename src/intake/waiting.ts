import { and, eq, inArray, min } from "drizzle-orm";
import pLimit from "p-limit";
import { ModelDown } from "../model/errors.ts";
import { posts, threads } from "../store/schema.ts";
import type { Studio } from "../studio/studio.ts";
import { onDiscord } from "../tickets/names.ts";
import { takeIn } from "./take-in.ts";

/** Takes in every post that is still waiting, oldest first. GitHub's text waits for a run, which pays for it. */
export async function takeInWaiting(studio: Studio, runId?: string): Promise<void> {
  const waiting = await studio.db
    .select({ id: posts.threadId })
    .from(posts)
    .innerJoin(threads, eq(threads.id, posts.threadId))
    .where(and(inArray(posts.stage, ["unscreened", "to-triage", "to-answer"]), eq(threads.deleted, false)))
    .groupBy(posts.threadId)
    .orderBy(min(posts.postedAt));
  let down = false;
  await pLimit(4).map(waiting, async ({ id }) => {
    if (down || !(runId || onDiscord(id))) return;
    try {
      await takeIn(studio, id, runId);
    } catch (error) {
      // One refusal is enough to know that the rest would meet the same.
      if (error instanceof ModelDown) down = true;
      else studio.log.error({ err: error, thread: id }, "could not take in a thread; it waits");
    }
  });
}
