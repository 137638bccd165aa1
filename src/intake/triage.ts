import { z } from "zod";
import { milliseconds } from "../config/duration.ts";
import { createdAt } from "../discord/read.ts";
import type { Meter } from "../model/meter.ts";
import { untrusted } from "../model/prompts.ts";
import { oneLine, storable } from "../platform/text.ts";
import { Turns } from "../platform/turns.ts";
import type { Db } from "../store/store.ts";
import { noteRecovery } from "../studio/pause.ts";
import type { Studio } from "../studio/studio.ts";
import { every, type Fact, latest, reportOf, type Ticket } from "../tickets/facts.ts";
import type { NewTicket } from "../tickets/ledger.ts";
import { idsNamedIn, labelOf, onDiscord } from "../tickets/names.ts";
import { severities } from "../tickets/severity.ts";
import { isOpen, statusOf } from "../tickets/status.ts";
import {
  advance,
  type Batch,
  conversationOf,
  type Post,
  reportsIn,
  screenedTalk,
  type Thread,
  unchanged,
} from "./posts.ts";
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
type Found = Item & { match: Ticket | undefined };

const ticketsPerThread = 8;
// Reports are sorted one at a time, so that two of the same bug cannot both become the original.
const sorting = new Turns();

/** Sorts one author's new, screened posts into tickets and questions. */
export function triage(studio: Studio, thread: Thread, fresh: Batch, meter: Meter): Promise<void> {
  return sorting.take(thread.forum === "questions" ? thread.id : "reports", async () => {
    const { db, ledger } = studio;
    const own = ledger.inThread(thread.id);
    const similar = shortlist(ledger, fresh.map((post) => post.text).join(" ")).filter(
      (ticket) => !own.includes(ticket),
    );
    const conversation = conversationOf(await screenedTalk(db, thread.id), fresh[0].authorId, fresh);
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
    await noteRecovery(studio);
    const found = (thread.forum === "issue" ? [wholeIssue(items, own)] : items.slice(0, ticketsPerThread)).map(
      (each): Found => ({
        ...each,
        match: [...own, ...similar].find((ticket) => idsNamedIn(each.ticket ?? "").includes(ticket.id)),
      }),
    );
    // After an edit the verdict is about other words, and the new ones get their own turn.
    if (await unchanged(db, fresh)) await file(studio, thread, fresh, found, question);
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
  fresh: Batch,
  items: Found[],
  question: string | null,
): Promise<void> {
  const { ledger } = studio;
  const last = fresh.at(-1) ?? fresh[0];
  const own = ledger.inThread(thread.id);
  const ownMatch = ({ match }: Found): Ticket | undefined =>
    match && own.find((ticket) => ticket === match || latest(ticket.facts, "duplicate")?.of === match.id);
  // An edited post is still about the tickets that it opened, even where the model does not name them.
  const reworded = own.filter(
    (ticket) =>
      fresh.some(({ id }) => id === reportOf(ticket).postId) && !items.some((found) => ownMatch(found) === ticket),
  );
  const opening: NewTicket[] = [];
  for (const found of items) {
    if (found.match && items.find(({ match }) => match === found.match) !== found) continue;
    const known = ownMatch(found) ?? reworded.shift();
    const match = known ? ledger.original(known) : found.match;
    const status = match && statusOf(match);
    const cameBack = status?.name === "shipped" && (!known || last.postedAt > status.shipped.at);
    if (known && !cameBack) await addTo(studio, known, found, last);
    else {
      const report = reportFrom(found, fresh[0], cameBack ? match : undefined);
      const joins = match && !cameBack && match.kind === found.kind && canBeMatched(match);
      const facts: Fact[] = joins ? [report, { type: "duplicate", of: match.id }] : [report];
      opening.push({ kind: found.kind, threadId: thread.id, reporterId: last.authorId, facts });
    }
  }

  const reports = items.length > 0 || reportsIn(studio, thread, last.authorId);
  // In a ticket's thread, only its reporter's plain question is meant for the bot.
  const meantForUs = thread.forum === "questions" || (items.length === 0 && (own.length === 0 || reports));
  const asks = question !== null && onDiscord(thread.id) && meantForUs;
  const stage = asks ? "to-answer" : reports ? "done" : "aside";
  const markSorted = async (db: Db): Promise<boolean> => {
    if (!(await unchanged(db, fresh))) return false;
    for (const post of fresh) await advance(db, post, { stage, searchWords: storable(oneLine(question ?? "", 300)) });
    return true;
  };
  for (const ticket of await ledger.open(opening.slice(0, Math.max(0, ticketsPerThread - own.length)), markSorted)) {
    await countDuplicate(studio, ticket);
  }
}

function reportFrom(
  { area, summary, impact, severity, sensitive }: Item,
  post: Post,
  shipped: Ticket | undefined,
): Fact {
  return {
    type: "reported",
    postId: post.id,
    area: oneLine(area, 30),
    summary: oneLine(summary, 120),
    impact: oneLine(impact, 300),
    severity,
    sensitive,
    regressionOf: shipped?.id ?? null,
  };
}

/** More about one of the thread's own tickets: an answer, a detail or a "me too". */
async function addTo(studio: Studio, ticket: Ticket, { severity, sensitive }: Item, post: Post): Promise<void> {
  const { ledger } = studio;
  const key = `added:${post.id}:${post.revision}`;
  const added: Fact = { type: "added", playerId: post.authorId, severity, sensitive, newEvidence: true };
  await ledger.record(ticket, key, added);
  const original = ledger.original(ticket);
  if (original !== ticket && statusOf(original).name === "no-fault") {
    // The original's worker never reads this thread, so what was said here needs a diagnosis of its own.
    await ledger.record(ticket, `unlinked:${post.id}`, { type: "unlinked", by: null });
  } else await countPlayer(studio, original, key, { ...added, newEvidence: false, from: ticket.id });
}

/** Tells the original of its duplicate. Safe to repeat. */
export async function countDuplicate(studio: Studio, ticket: Ticket): Promise<void> {
  const original = studio.ledger.original(ticket);
  if (original === ticket) return;
  const { severity, sensitive } = reportOf(ticket);
  const added: Fact = {
    type: "added",
    playerId: ticket.reporterId,
    severity,
    sensitive,
    newEvidence: false,
    from: ticket.id,
  };
  await countPlayer(studio, original, `duplicate:${ticket.id}`, added);
}

/** A burst of players on one open bug is an incident. */
async function countPlayer({ ledger, settings }: Studio, original: Ticket, key: string, added: Fact): Promise<void> {
  await ledger.record(original, key, added);
  const heard = every(original.facts, "reported", "added");
  const until = heard.find((fact) => fact.key === key)?.at.getTime() ?? 0;
  const since = until - milliseconds(settings.incidents.within);
  const burst = heard.filter(({ at }) => at.getTime() >= since && at.getTime() <= until);
  const players = new Set(burst.map((fact) => (fact.type === "added" ? fact.playerId : original.reporterId))).size;
  // A backfill brings in months of reports within minutes.
  const source = added.type === "added" ? ledger.get(added.from ?? 0) : undefined;
  const backfilled =
    source &&
    onDiscord(source.threadId) &&
    createdAt(reportOf(source).postId).getTime() < since &&
    key.startsWith("duplicate:");
  if (!backfilled && original.kind === "bug" && isOpen(original) && players >= settings.incidents.players) {
    await ledger.record(original, "incident", { type: "incident", players });
  }
}
