import { and, eq, inArray, isNotNull, lt, ne, notInArray, type SQL, sql } from "drizzle-orm";
import { milliseconds } from "../config/duration.ts";
import { forgetLocalCases } from "../guard/cases.ts";
import { handleOf } from "../intake/posts.ts";
import { forgetTranscripts } from "../model/transcripts.ts";
import { slot } from "../outbox/checks/names.ts";
import { nameless } from "../outbox/player-words.ts";
import { flags, jobs, notes, players, posts, replies } from "../store/schema.ts";
import type { Studio } from "../studio/studio.ts";
import { isOpen } from "../tickets/status.ts";
import { unname } from "./unname.ts";

/** Messages that were deleted from one thread. */
export async function dropPosts(studio: Studio, threadId: string, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  const { db, settings } = studio;
  for (const id of ids) await forgetLocalCases(settings.dataDir, { id });
  await blankFindings(studio, inArray(flags.postId, ids), inArray(replies.postId, ids));
  await dropCopies(studio, [threadId]);
  // Last, so that the next read of the thread finishes the work if this is cut short.
  await db.delete(posts).where(inArray(posts.id, ids));
  redrawCards(studio, [threadId]);
}

/** `/forget-me`. The id stays, with the time, so that their old posts are not read in again. */
export async function forgetPlayer(studio: Studio, playerId: string): Promise<void> {
  const { db, settings } = studio;
  const handle = await handleOf(db, playerId);
  const forgottenAt = new Date();
  await db
    .insert(players)
    .values({ id: playerId, forgottenAt })
    .onConflictDoUpdate({ target: players.id, set: { forgottenAt } });
  const wroteIn = await db
    .select({ id: posts.threadId })
    .from(posts)
    .where(eq(posts.authorId, playerId))
    .union(db.select({ id: replies.threadId }).from(replies).where(eq(replies.playerId, playerId)));
  const threadIds = wroteIn.map(({ id }) => id);
  await blankPosts(studio, eq(posts.authorId, playerId));
  await blankFindings(studio, eq(flags.authorId, playerId), eq(replies.playerId, playerId));
  if (handle) await unname(studio, threadIds, handle);
  // What a team member wrote is the team's record, which must still be able to stop a push (rule 15).
  if (!settings.team?.members.includes(playerId)) await db.delete(notes).where(eq(notes.authorId, playerId));
  await db.update(players).set({ handle: null }).where(eq(players.id, playerId));
  await db
    .update(replies)
    .set({ sentText: sql`replace(${replies.draft}, ${slot}, ${nameless})` })
    .where(and(eq(replies.playerId, playerId), isNotNull(replies.sentText), ne(replies.state, "sending")));
  await dropCopies(studio, threadIds);
  await forgetLocalCases(settings.dataDir, { authorId: playerId });
  redrawCards(studio, threadIds);
}

/** Raw text and transcripts do not outlive the retention period. Tickets, decisions and kept patches do. */
export async function expire(studio: Studio): Promise<void> {
  const { db, ledger, settings } = studio;
  const before = new Date(Date.now() - milliseconds(settings.retention));
  await blankPosts(studio, and(lt(posts.storedAt, before), ne(posts.text, "")));
  await blankFindings(studio, and(lt(flags.at, before), ne(flags.reason, "")), lt(replies.at, before));
  await db.delete(notes).where(lt(notes.postedAt, before));
  const open = ledger
    .all()
    .filter(isOpen)
    .map(({ id }) => id);
  await db
    .delete(jobs)
    .where(
      and(lt(jobs.createdAt, before), inArray(jobs.state, ["done", "cancelled"]), notInArray(jobs.ticketId, open)),
    );
  await blankOrders(studio);
  await forgetTranscripts(settings.dataDir, { before });
  await forgetLocalCases(settings.dataDir, { before });
}

/** Cards about flags and blocked replies quote what has just been erased. */
function redrawCards({ changes }: Studio, threadIds: string[]): void {
  changes.emit("flag");
  for (const id of threadIds) changes.emit("reply", id);
}

/** The rows stay, so that the same revision is not stored again. What was never cleared must not come to look cleared. */
async function blankPosts({ db }: Studio, which: SQL | undefined): Promise<void> {
  const stage = sql`case when ${posts.stage} in ('flagged', 'dismissed') then 'dismissed' else 'done' end`;
  await db.update(posts).set({ text: "", images: [], searchWords: "", stage }).where(which);
}

/** What the guard and the critic said of a post can quote it, and so can a reply that was blocked. */
async function blankFindings({ db }: Studio, whichFlags: SQL | undefined, whichReplies: SQL): Promise<void> {
  await db.update(flags).set({ reason: "" }).where(whichFlags);
  await db
    .update(replies)
    .set({ state: "dropped", draft: "", finding: null })
    .where(and(eq(replies.state, "blocked"), whichReplies));
}

/** A post is copied into every transcript and brief that read its thread, whoever the call was for. */
async function dropCopies(studio: Studio, threadIds: string[]): Promise<void> {
  const tickets = threadIds.flatMap((id) => studio.ledger.inThread(id));
  for (const about of [...threadIds.map((id) => `thread-${id}`), ...tickets.map(({ id }) => `ticket-${id}`)]) {
    await forgetTranscripts(studio.settings.dataDir, { about });
  }
  await blankOrders(studio);
}

/** A finished job's order is a copy of players' text that nothing reads again. */
async function blankOrders({ db }: Studio): Promise<void> {
  await db
    .update(jobs)
    .set({ order: {} })
    .where(and(inArray(jobs.state, ["done", "cancelled"]), sql`${jobs.order} <> '{}'::jsonb`));
}
