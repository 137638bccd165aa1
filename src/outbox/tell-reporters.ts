import { and, eq, inArray } from "drizzle-orm";
import { replies } from "../store/schema.ts";
import type { Studio } from "../studio/studio.ts";
import { every, reportOf, type Ticket } from "../tickets/facts.ts";
import { onDiscord } from "../tickets/names.ts";
import { progressOf } from "../tickets/progress.ts";
import { linkNotices, type Notice, noticesFor } from "./notices.ts";
import * as words from "./player-words.ts";
import { type Draft, queueReply, type Reply } from "./queue.ts";

const unsent = ["unchecked", "held", "cleared"] as const;

/** Queues whatever a ticket's reporter has not heard yet. Safe to repeat. */
export async function tellReporter(studio: Studio, ticket: Ticket): Promise<void> {
  if (!onDiscord(ticket.threadId)) return;
  const { db, ledger } = studio;
  const original = ledger.original(ticket);
  const siblings = ledger.inThread(ticket.threadId);
  const to = { threadId: ticket.threadId, playerId: ticket.reporterId, ticketId: ticket.id };
  const said = (): Promise<Reply[]> =>
    db.select().from(replies).where(eq(replies.ticketId, ticket.id)).orderBy(replies.id);

  const { postId, summary, id: reported } = reportOf(ticket);
  const together = siblings.filter((other) => reportOf(other).postId === postId).length;
  const greeting = original !== ticket && together === 1 ? words.joined : words.acknowledged(ticket.kind, together);
  await queueReply(studio, { ...to, key: `thanks:${postId}`, basis: reported, draft: greeting });

  await takeBack(studio, original, to, await said());
  const history = await said();
  for (const { corrects, ...notice } of [...linkNotices(ticket), ...noticesFor(original, original === ticket)]) {
    if (corrects && !history.some((reply) => wentOut(reply) && corrects.includes(reply.basis ?? 0))) continue;
    // In a thread with several tickets, the player must be able to tell which one is meant.
    const worded: Notice = siblings.length > 1 ? aboutOne(notice, summary) : notice;
    const repeats = notice.purpose !== "shipped" && history.findLast(wentOut)?.draft === worded.draft;
    if (!repeats)
      await queueReply(studio, {
        ...to,
        ...worded,
        key: `${ticket.id}:${notice.basis}:${corrects ? "correction" : "news"}`,
      });
  }
}

function wentOut(reply: Reply): boolean {
  return reply.state === "sent" || reply.state === "sending";
}

function aboutOne(notice: Notice, summary: string): Notice {
  const evidence =
    notice.evidence ?? `Code wrote the first paragraph from the ticket's record, and it is true: ${notice.draft}`;
  return { ...notice, draft: `${notice.draft}\n\n(This is about: ${summary})`, author: "model", evidence };
}

/** Rule 23. When a decision is reversed, what has not gone out is dropped, and what has gets a walk-back for the team to send. */
async function takeBack(
  studio: Studio,
  original: Ticket,
  to: Omit<Draft, "key" | "draft">,
  history: Reply[],
): Promise<void> {
  const { decisions } = progressOf(original);
  const decided = every(original.facts, "decided");
  const drop = async (list: Reply[]): Promise<void> => {
    const ids = list.map(({ id }) => id);
    if (ids.length === 0) return;
    await studio.db
      .update(replies)
      .set({ state: "dropped" })
      .where(and(inArray(replies.id, ids), inArray(replies.state, unsent)));
    studio.changes.emit("reply", to.threadId);
  };

  for (const reversal of every(original.facts, "undecided")) {
    const was = decided.find(({ id }) => id === reversal.decision);
    const stoodOnIt = history.filter(
      ({ basis, purpose }) =>
        purpose === "notice" && basis !== null && basis >= reversal.decision && basis < reversal.id,
    );
    await drop(stoodOnIt);
    const restored = decisions.some(
      ({ fact }) => JSON.stringify([fact.ballot, fact.option]) === JSON.stringify([was?.ballot, was?.option]),
    );
    if (restored) await drop(history.filter(({ basis, purpose }) => purpose === "walk-back" && basis === reversal.id));
    else if (stoodOnIt.some(wentOut)) {
      await queueReply(studio, {
        ...to,
        key: `${to.ticketId}:${reversal.id}:walk-back`,
        basis: reversal.id,
        purpose: "walk-back",
        draft: words.reconsidered,
      });
    }
  }
}
