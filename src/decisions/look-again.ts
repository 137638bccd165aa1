import { and, desc, eq, gt, inArray, or, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { discordLink } from "../discord/components.ts";
import { NoVerdict } from "../model/errors.ts";
import type { Meter } from "../model/meter.ts";
import { untrusted } from "../model/prompts.ts";
import { clip } from "../platform/text.ts";
import { notes, unrelatedNotes } from "../store/schema.ts";
import { watchingModel } from "../studio/pause.ts";
import type { Studio } from "../studio/studio.ts";
import { every, reportOf, type Ticket } from "../tickets/facts.ts";
import { issueNumberOf, labelOf, onDiscord } from "../tickets/names.ts";

type Note = typeof notes.$inferSelect;

const verdicts = z.object({
  messages: z.array(z.object({ number: z.number(), stance: z.enum(["unrelated", "objection", "wider", "guidance"]) })),
});
const shortlisted = { best: 15, newest: 10 };
const perCall = 25;

/**
 * Rule 15. Records what the team has said about this ticket, found by id, link or topic. Throws if it cannot tell.
 * Returns how many new messages it had to judge.
 */
export async function matchNotes(studio: Studio, ticket: Ticket, meter: Meter): Promise<number> {
  const { db, ledger, settings } = studio;
  const named = await db.select().from(notes).where(naming(studio, ticket));
  const ruledOut = await db.select().from(unrelatedNotes).where(eq(unrelatedNotes.ticketId, ticket.id));
  const keyOf = ({ id, revision }: Pick<Note, "id" | "revision">): string => `note:${id}:${revision}`;
  const known = new Set(ticket.facts.map(({ key }) => key));
  const dismissed = new Set(ruledOut.map(({ noteId, revision }) => keyOf({ id: noteId, revision })));
  const topical = (await onTopic(studio, ticket)).filter((note) => !dismissed.has(keyOf(note)));
  const fresh = [...new Map([...named, ...topical].map((note) => [note.id, note])).values()]
    .filter((note) => !known.has(keyOf(note)))
    .sort((a, b) => a.postedAt.getTime() - b.postedAt.getTime());

  for (let from = 0; from < fresh.length; from += perCall) {
    const batch = fresh.slice(from, from + perCall);
    const isNamed = (note: Note): boolean => named.some(({ id }) => id === note.id);
    const shown = batch.map((note, index) =>
      untrusted(
        `message ${index + 1}`,
        `${isNamed(note) ? "(Said of this ticket.)\n" : ""}${note.topic && `Thread: ${note.topic}\n`}${clip(note.text, 1500)}`,
      ),
    );
    const text = [untrusted("the ticket", `${reportOf(ticket).area}: ${reportOf(ticket).summary}`), ...shown].join(
      "\n",
    );
    const { messages } = await watchingModel(studio, () =>
      studio.model.ask({ role: "match", text, schema: verdicts, meter }),
    );
    for (const [index, note] of batch.entries()) {
      const said = messages.find(({ number }) => number === index + 1)?.stance;
      if (!said) throw new NoVerdict("The model left out one of the team's messages.");
      // A message that names the ticket counts, whatever the model thinks.
      const stance = said === "unrelated" && isNamed(note) ? "guidance" : said;
      if (stance === "unrelated") {
        await db
          .insert(unrelatedNotes)
          .values({ ticketId: ticket.id, noteId: note.id, revision: note.revision })
          .onConflictDoNothing();
        continue;
      }
      const by = { id: note.authorId, handle: note.handle };
      const link = discordLink(settings.discord?.guild ?? "", note.channelId, note.id);
      await ledger.record(ticket, keyOf(note), {
        type: "noted",
        noteId: note.id,
        stance,
        text: note.text,
        by,
        link,
        saidAt: note.postedAt.getTime(),
      });
    }
  }
  return fresh.length;
}

/** Said in one of the ticket's threads, or with its id, or with a link to its thread, issue or PR. */
function naming({ ledger }: Studio, ticket: Ticket): SQL | undefined {
  const family = [ticket, ...ledger.duplicatesOf(ticket)];
  const threadIds = family.map(({ threadId }) => threadId).filter(onDiscord);
  const numbers = [
    issueNumberOf(ticket.threadId) ?? [],
    every(ticket.facts, "pr-opened").map(({ number }) => number),
  ].flat();
  const patterns = [
    ...family.map((member) => `\\m${labelOf(member).replace("-", "-?")}\\M`),
    ...threadIds,
    ...numbers.map((number) => `(/pull/|/issues/|#)${number}\\M`),
  ];
  return or(
    inArray(notes.channelId, threadIds),
    sql`(${notes.topic} || ' ' || ${notes.text}) ~* ${patterns.join("|")}`,
  );
}

/** Notes that share words with the ticket: the closest, and the newest, which a crowd of old ones must not hide. */
async function onTopic({ db }: Studio, ticket: Ticket): Promise<Note[]> {
  const { area, summary } = reportOf(ticket);
  const findings = every(ticket.facts, "diagnosed")
    .slice(-1)
    .map(({ diagnosis }) => diagnosis.finding);
  const words = [area, summary, ...findings].join(" ").match(/[\p{L}\p{N}]+/gu) ?? [];
  const query = sql`to_tsquery('english', ${words.join(" | ")})`;
  const document = sql`to_tsvector('english', ${notes.topic} || ' ' || ${notes.text})`;
  const matches = sql`${document} @@ ${query}`;
  const best = await db
    .select()
    .from(notes)
    .where(matches)
    .orderBy(desc(sql`ts_rank(${document}, ${query})`), desc(notes.postedAt))
    .limit(shortlisted.best);
  const recent = and(matches, gt(notes.postedAt, ticket.createdAt));
  return [
    ...best,
    ...(await db.select().from(notes).where(recent).orderBy(desc(notes.postedAt)).limit(shortlisted.newest)),
  ];
}
