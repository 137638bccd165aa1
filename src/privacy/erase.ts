import { and, eq, inArray, isNotNull, lt, ne, notInArray, or, type SQL, sql } from "drizzle-orm";
import { milliseconds } from "../config/duration.ts";
import { forgetLocalCases } from "../guard/cases.ts";
import { forgetTranscripts } from "../model/transcripts.ts";
import { flags, jobs, notes, players, posts, replies } from "../store/schema.ts";
import type { Studio } from "../studio/studio.ts";
import { isOpen } from "../tickets/status.ts";

/** Messages that their authors deleted. */
export async function dropPosts(studio: Studio, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  await studio.db.delete(posts).where(inArray(posts.id, ids));
  for (const id of ids) await forgetLocalCases(studio.settings.dataDir, { id });
  await blankOrders(studio, undefined);
  studio.changes.emit("flag");
}

/** `/forget-me`. The id stays, with the time, so that their old posts are not read in again. */
export async function forgetPlayer(studio: Studio, playerId: string): Promise<void> {
  const { db, ledger, settings } = studio;
  const forgotten = { handle: null, forgottenAt: new Date() };
  await db
    .insert(players)
    .values({ id: playerId, ...forgotten })
    .onConflictDoUpdate({ target: players.id, set: forgotten });
  const wroteIn = await db.selectDistinct({ id: posts.threadId }).from(posts).where(eq(posts.authorId, playerId));
  await blankPosts(studio, eq(posts.authorId, playerId));
  await db.update(flags).set({ reason: "" }).where(eq(flags.authorId, playerId));
  await db
    .update(replies)
    .set({ sentText: sql`${replies.draft}` })
    .where(and(eq(replies.playerId, playerId), isNotNull(replies.sentText), ne(replies.state, "sending")));
  await db.delete(notes).where(eq(notes.authorId, playerId));

  // Their words are also in the briefs and transcripts of those threads, whoever the call was for.
  const threadIds = wroteIn.map(({ id }) => id);
  const ticketIds = threadIds.flatMap((id) => ledger.inThread(id)).map(({ id }) => id);
  const neighbours = await db
    .selectDistinct({ id: posts.authorId })
    .from(posts)
    .where(inArray(posts.threadId, threadIds));
  const labels = [
    ...ticketIds.map((id) => `ticket-${id}`),
    ...[playerId, ...neighbours.map(({ id }) => id)].map((id) => `author-${id}`),
  ];
  for (const about of labels) await forgetTranscripts(settings.dataDir, { about });
  await blankOrders(studio, inArray(jobs.ticketId, ticketIds));
  await forgetLocalCases(settings.dataDir, { authorId: playerId });
  studio.changes.emit("flag");
}

/** Raw text and transcripts do not outlive the retention period. Tickets, decisions and kept patches do. */
export async function expire(studio: Studio): Promise<void> {
  const { db, ledger, settings } = studio;
  const before = new Date(Date.now() - milliseconds(settings.retention));
  await blankPosts(studio, and(lt(posts.storedAt, before), ne(posts.text, "")));
  await db
    .update(flags)
    .set({ reason: "" })
    .where(and(lt(flags.at, before), ne(flags.reason, "")));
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
  await blankOrders(studio, undefined);
  await forgetTranscripts(settings.dataDir, { before });
  await forgetLocalCases(settings.dataDir, { before });
}

/** The rows stay, so that the same revision is not stored again. What was never cleared must not come to look cleared. */
async function blankPosts({ db }: Studio, which: SQL | undefined): Promise<void> {
  const stage = sql`case when ${posts.stage} in ('flagged', 'dismissed') then 'dismissed' else 'done' end`;
  await db.update(posts).set({ text: "", images: [], searchWords: "", stage }).where(which);
}

/** A finished job's order is a copy of players' text that nothing reads again. */
async function blankOrders({ db }: Studio, which: SQL | undefined): Promise<void> {
  const finished = or(eq(jobs.state, "done"), eq(jobs.state, "cancelled"));
  await db
    .update(jobs)
    .set({ order: {} })
    .where(and(finished, sql`${jobs.order} <> '{}'::jsonb`, which));
}
