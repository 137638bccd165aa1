import { and, eq } from "drizzle-orm";
import { storable } from "../platform/text.ts";
import { replies } from "../store/schema.ts";
import type { Studio } from "../studio/studio.ts";

export type Reply = typeof replies.$inferSelect;
export type Draft = Pick<Reply, "key" | "threadId" | "playerId" | "draft"> &
  Partial<Pick<Reply, "author" | "purpose" | "ticketId" | "postId" | "evidence" | "basis" | "topic">>;

/** The only way to say something to a player (rule 20). A key is said at most once. */
export async function queueReply({ db, changes }: Pick<Studio, "db" | "changes">, draft: Draft): Promise<void> {
  const texts = {
    draft: storable(draft.draft),
    evidence: storable(draft.evidence ?? ""),
    topic: draft.topic && storable(draft.topic),
  };
  const added = await db
    .insert(replies)
    .values({ author: "template", purpose: "notice", ...draft, ...texts, state: "unchecked" })
    .onConflictDoNothing()
    .returning({ id: replies.id });
  if (added.length > 0) changes.emit("reply", draft.threadId);
}

/** A reply that was waiting for its player's next post to be screened need not also wait for the next tick. */
export async function wakeStalled({ db, changes }: Pick<Studio, "db" | "changes">, threadId: string): Promise<void> {
  if ((await db.$count(replies, and(eq(replies.threadId, threadId), eq(replies.state, "cleared")))) > 0)
    changes.emit("reply", threadId);
}
