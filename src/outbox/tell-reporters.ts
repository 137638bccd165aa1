import { and, eq, inArray } from "drizzle-orm";
import { literal } from "../discord/escape.ts";
import { type ReplyState, replies } from "../store/schema.ts";
import type { Studio } from "../studio/studio.ts";
import { type Entry, every, latest, reportOf, type Ticket } from "../tickets/facts.ts";
import { onDiscord } from "../tickets/names.ts";
import { type Notice, noticesFor } from "./notices.ts";
import * as words from "./player-words.ts";
import { type Draft, queueReply, type Reply } from "./queue.ts";

type Address = Pick<Draft, "threadId" | "playerId" | "ticketId">;

const unsent: ReplyState[] = ["unchecked", "held", "cleared"];

/** Queues whatever a ticket's reporter has not heard yet. Safe to repeat. */
export async function tellReporter(studio: Studio, ticket: Ticket): Promise<void> {
  if (!onDiscord(ticket.threadId)) return;
  const { db, ledger } = studio;
  const original = ledger.original(ticket);
  const to = { threadId: ticket.threadId, playerId: ticket.reporterId, ticketId: ticket.id };
  const history = await db.select().from(replies).where(eq(replies.ticketId, ticket.id)).orderBy(replies.id);
  await greet(studio, ticket, to, history);
  const contradicts = await takeBack(studio, original, to, history);

  for (const { corrects, ...notice } of noticesFor(original, original === ticket)) {
    if (corrects) {
      const wrong = history.filter(({ basis }) => corrects.includes(basis ?? 0));
      await amend(studio, wrong, { state: "dropped" });
      if (!wrong.some(wentOut)) continue;
    }
    // In a thread with several tickets, the player must be able to tell which one is meant.
    const worded = ledger.inThread(ticket.threadId).length > 1 ? aboutOne(notice, reportOf(ticket).summary) : notice;
    if (notice.purpose !== "shipped" && history.findLast(wentOut)?.draft.endsWith(worded.draft)) continue;
    await queueReply(studio, {
      ...to,
      ...worded,
      draft: contradicts.includes(notice.basis) ? `${words.walkBack} ${worded.draft}` : worded.draft,
      key: `${ticket.id}:${notice.basis}:${notice.draft.startsWith(words.walkBack) ? "correction" : "news"}`,
    });
  }
}

/** One greeting for a post, however many tickets it opened. It is corrected if it spoke of a link that was undone. */
async function greet(studio: Studio, ticket: Ticket, to: Address, history: Reply[]): Promise<void> {
  const { postId, id: basis } = reportOf(ticket);
  const together = studio.ledger.inThread(ticket.threadId).filter((other) => reportOf(other).postId === postId).length;
  const link = latest(ticket.facts, "duplicate", "unlinked");
  const draft = link?.type === "duplicate" && together === 1 ? words.joined : words.acknowledged(ticket.kind, together);
  await queueReply(studio, { ...to, key: `thanks:${postId}`, basis, draft });

  const joined = history.filter((reply) => reply.draft === words.joined);
  if (link?.type !== "unlinked") return;
  await amend(studio, joined, { draft });
  if (link.by && joined.some(wentOut))
    await queueReply(studio, {
      ...to,
      key: `${ticket.id}:${link.id}:correction`,
      basis: link.id,
      draft: words.unjoined,
    });
}

function wentOut(reply: Reply): boolean {
  return reply.state === "sent" || reply.state === "sending";
}

/** Changes those that have not gone out. The outbox may get to one first, so each is then read again. */
async function amend({ db, changes }: Studio, list: Reply[], change: Partial<Reply>): Promise<void> {
  for (const reply of list.filter(({ state }) => unsent.includes(state))) {
    const same = eq(replies.id, reply.id);
    await db
      .update(replies)
      .set(change)
      .where(and(same, inArray(replies.state, unsent)));
    Object.assign(reply, ...(await db.select().from(replies).where(same)));
    changes.emit("reply", reply.threadId);
  }
}

function aboutOne(notice: Notice, summary: string): Notice {
  const evidence =
    notice.evidence ?? `Code wrote the first paragraph from the ticket's record, and it is true: ${notice.draft}`;
  return { ...notice, draft: `${notice.draft}\n\n(This is about: ${literal(summary)})`, author: "model", evidence };
}

/**
 * Rule 23. When a decision is reversed, what has not gone out is dropped, and what has gets a walk-back for the team to
 * send. If they decide anew first, the walk-back is out of date. This returns the new decisions that must then own up.
 */
async function takeBack(studio: Studio, original: Ticket, to: Address, history: Reply[]): Promise<number[]> {
  const decided = every(original.facts, "decided");
  const contradicts: number[] = [];
  for (const reversal of every(original.facts, "undecided")) {
    const was = decided.find(({ id }) => id === reversal.decision);
    // A decision that was only restored is not announced again, so the player may still be relying on the first one.
    const first = decided.find((fact) => sameQuestion(fact, was))?.id ?? reversal.decision;
    const since = history.filter(
      ({ key, basis }) => !key.startsWith("thanks:") && basis !== null && basis >= first && basis < reversal.id,
    );
    await amend(studio, since, { state: "dropped" });
    const lastHeard = since.findLast(wentOut);
    if (!lastHeard || lastHeard.purpose === "walk-back") continue;

    const anew = decided.find((fact) => fact.id > reversal.id && sameQuestion(fact, was));
    const walkBacks = history.filter(({ basis, purpose }) => purpose === "walk-back" && basis === reversal.id);
    if (anew) {
      await amend(studio, walkBacks, { state: "dropped" });
      if (anew.option !== was?.option && !walkBacks.some(wentOut)) contradicts.push(anew.id);
    } else {
      const key = `${to.ticketId}:${reversal.id}:walk-back`;
      await queueReply(studio, { ...to, key, basis: reversal.id, purpose: "walk-back", draft: words.reconsidered });
    }
  }
  return contradicts;
}

function sameQuestion({ ballot }: Entry<"decided">, other: Entry<"decided"> | undefined): boolean {
  return ballot.call === other?.ballot.call && ballot.question === other.ballot.question;
}
