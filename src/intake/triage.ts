import { z } from "zod";
import { milliseconds } from "../config/duration.ts";
import type { Meter } from "../model/meter.ts";
import { untrusted } from "../model/prompts.ts";
import { oneLine, storable } from "../platform/text.ts";
import { Turns } from "../platform/turns.ts";
import type { Db } from "../store/store.ts";
import type { Studio } from "../studio/studio.ts";
import { every, type Fact, reportOf, type Ticket } from "../tickets/facts.ts";
import type { NewTicket } from "../tickets/ledger.ts";
import { idsNamedIn, labelOf, onDiscord } from "../tickets/names.ts";
import { severities } from "../tickets/severity.ts";
import { statusOf } from "../tickets/status.ts";
import { advance, conversationOf, type Post, screenedPosts, type Thread } from "./posts.ts";
import { canBeMatched, shortlist } from "./shortlist.ts";

const item = z.object({
  kind: z.enum(["bug", "feature"]),
  ticket: z.string().nullable(),
  summary: z.string(),
  impact: z.string(),
  area: z.string(),
  severity: z.enum(severities),
  sensitive: z.boolean(),
});
export const verdict = z.object({ items: z.array(item), question: z.string().nullable() });
type Item = z.infer<typeof item>;

const ticketsPerThread = 8;
// Reports are sorted one at a time, so that two of the same bug cannot both become the original.
const sorting = new Turns();

/** Sorts one author's new, screened posts into tickets and questions. */
export function triage(studio: Studio, thread: Thread, fresh: [Post, ...Post[]], meter: Meter): Promise<void> {
  return sorting.take(thread.forum === "questions" ? thread.id : "reports", async () => {
    const { db, ledger } = studio;
    const own = ledger.inThread(thread.id);
    const similar = shortlist(ledger, fresh.map((post) => post.text).join(" ")).filter(
      (ticket) => !own.includes(ticket),
    );
    const conversation = conversationOf(await screenedPosts(db, thread.id), fresh[0].authorId, fresh);
    const { items, question } = await studio.model.ask({
      role: "triage",
      text: [
        `Forum: ${thread.forum}`,
        `Tickets of this thread:\n${listed(own)}`,
        `Other tickets:\n${listed(similar)}`,
        `The thread:\n${conversation.text}`,
      ].join("\n\n"),
      images: conversation.images,
      schema: verdict,
      meter,
    });
    const matched = (found: Item): Ticket | undefined =>
      [...own, ...similar].find((ticket) => idsNamedIn(found.ticket ?? "").includes(ticket.id));
    await file(studio, thread, fresh, thread.forum === "issue" ? [wholeIssue(items, own)] : items, matched, question);
  });
}

function listed(tickets: Ticket[]): string {
  const lines = tickets.map((ticket) => `${labelOf(ticket)}: ${reportOf(ticket).summary}`);
  return lines.length > 0 ? untrusted("ticket list", lines.join("\n")) : "none";
}

/** An issue has one branch, so it is one ticket, as grave as its gravest part. A person's label already made it a bug. */
function wholeIssue(items: Item[], [own]: Ticket[]): Item {
  const [first] = items.toSorted((a, b) => a.severity.localeCompare(b.severity));
  const unclear = {
    ticket: null,
    summary: "An issue labelled claude-fix",
    impact: "",
    area: "",
    severity: "P2" as const,
  };
  return {
    ...(first ?? unclear),
    kind: "bug",
    sensitive: items.some(({ sensitive }) => sensitive),
    ...(own && { ticket: labelOf(own) }),
  };
}

async function file(
  studio: Studio,
  thread: Thread,
  fresh: [Post, ...Post[]],
  items: Item[],
  matched: (found: Item) => Ticket | undefined,
  question: string | null,
): Promise<void> {
  const { ledger } = studio;
  const last = fresh.at(-1) ?? fresh[0];
  const own = ledger.inThread(thread.id);
  const opening: NewTicket[] = [];
  for (const found of items.slice(0, ticketsPerThread)) {
    const match = matched(found);
    const { severity, sensitive } = found;
    const known = own.find((ticket) => ticket === match || ledger.original(ticket) === match);
    if (known) {
      const added: Fact = { type: "added", playerId: last.authorId, severity, sensitive, newEvidence: true };
      const key = `added:${last.id}:${last.revision}`;
      await ledger.record(known, key, added);
      await ledger.record(ledger.original(known), key, { ...added, newEvidence: false, from: known.id });
      continue;
    }
    const shipped = match && statusOf(match).name === "shipped";
    const report: Fact = {
      type: "reported",
      postId: fresh[0].id,
      area: oneLine(found.area, 30),
      summary: oneLine(found.summary, 120),
      impact: oneLine(found.impact, 300),
      severity,
      sensitive,
      regressionOf: shipped ? match.id : null,
    };
    const joins = match && !shipped && match.kind === found.kind && canBeMatched(match);
    const facts: Fact[] = joins ? [report, { type: "duplicate", of: match.id }] : [report];
    opening.push({ kind: found.kind, threadId: thread.id, reporterId: last.authorId, facts });
  }

  const markSorted = async (db: Db): Promise<boolean> => {
    const asks =
      question !== null && onDiscord(thread.id) && (thread.forum === "questions" || own.length + opening.length === 0);
    const moved: boolean[] = [];
    for (const post of fresh) {
      const stage = asks && post === last ? "to-answer" : "done";
      moved.push(await advance(db, post, { stage, searchWords: storable(oneLine(question ?? "", 300)) }));
    }
    return moved.some(Boolean);
  };
  for (const ticket of await ledger.open(opening.slice(0, Math.max(0, ticketsPerThread - own.length)), markSorted)) {
    await countDuplicate(studio, ticket);
  }
}

/** Tells the original of its duplicate. Safe to repeat. A burst of players on one bug is an incident. */
export async function countDuplicate({ ledger, settings }: Studio, ticket: Ticket): Promise<void> {
  const original = ledger.original(ticket);
  if (original === ticket) return;
  const { severity, sensitive } = reportOf(ticket);
  await ledger.record(original, `duplicate:${ticket.id}`, {
    type: "added",
    playerId: ticket.reporterId,
    severity,
    sensitive,
    newEvidence: false,
    from: ticket.id,
  });
  const since = ticket.createdAt.getTime() - milliseconds(settings.incidents.within);
  const recent = every(original.facts, "reported", "added").filter((fact) => fact.at.getTime() >= since);
  const players = new Set(recent.map((fact) => (fact.type === "added" ? fact.playerId : original.reporterId))).size;
  if (original.kind === "bug" && players >= settings.incidents.players) {
    await ledger.record(original, "incident", { type: "incident", players });
  }
}
