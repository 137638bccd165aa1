import { and, eq, inArray } from "drizzle-orm";
import { discordLink } from "../discord/components.ts";
import { type Channel, createdAt } from "../discord/read.ts";
import type { Server } from "../discord/server.ts";
import { fenced, inert } from "../github/inert.ts";
import { handleOf, isStalled, postsAt, threadOf } from "../intake/posts.ts";
import { slot } from "../outbox/checks/names.ts";
import type { Reply } from "../outbox/queue.ts";
import { count, dollars, oneLine } from "../platform/text.ts";
import { spent } from "../spend/meter.ts";
import { flags, posts, replies } from "../store/schema.ts";
import type { Studio } from "../studio/studio.ts";
import { reportOf, type Ticket } from "../tickets/facts.ts";
import { labelOf } from "../tickets/names.ts";
import { statusOf } from "../tickets/status.ts";

export interface Report {
  markdown: string;
  /** The totals, in one line. */
  summary: string;
  /** Every thread was judged. */
  complete: boolean;
}

const verbs = ["Flagged", "Ticketed", "Linked", "Acknowledged", "Answered", "Blocked", "Not judged"] as const;

interface Deed {
  verb: (typeof verbs)[number];
  /** Markdown, with all outside text made inert. */
  words: string;
  quote?: string;
}

const said = (text: string): string => inert(oneLine(text, 400));

/** What the rehearsal's store now holds, for the owner to read. */
export async function writeUp(
  studio: Studio,
  server: Server,
  threads: Channel[],
  { budget, stopped }: { budget: number; stopped: string | undefined },
): Promise<Report> {
  const sections: string[] = [];
  const all: Deed[] = [];
  for (const thread of threads) {
    const deeds = await deedsIn(studio, thread);
    all.push(...deeds);
    const where = `${server.forumOf(thread.parentId)} forum, ${createdAt(thread.id).toISOString().slice(0, 10)}`;
    sections.push(
      `## “${said(thread.name)}”`,
      `[Open in Discord](${discordLink(server.settings.guild, thread.id)}) (${where})`,
      ...deeds.flatMap(({ verb, words, quote }) => [
        `**${verb}.** ${words}`.trim(),
        ...(quote ? [fenced(quote, 2500)] : []),
      ]),
      ...(deeds.length === 0 ? ["The bot would have done nothing here."] : []),
    );
  }
  const totals = verbs.map((verb) => ({ verb, times: all.filter((deed) => deed.verb === verb).length }));
  const complete = !all.some(({ verb }) => verb === "Not judged");
  const cost = `Spent ${dollars(await spent(studio.db, { since: new Date(0) }))} of ${dollars(budget)}.`;
  const shortfall = stopped ?? "The budget left no room for a call, or the model gave no verdict. --budget raises it.";
  const markdown = [
    `# Rehearsal of ${count(threads.length, "thread")}`,
    `Nothing was posted or changed. ${cost} Diagnoses and fixes are not rehearsed, and would cost more.`,
    ...(complete ? [] : [`**Some threads were not judged.** ${said(shortfall)}`]),
    ["| Outcome | Count |", "|---|---|", ...totals.map(({ verb, times }) => `| ${verb} | ${times} |`)].join("\n"),
    "Each thread was read whole, as if the team had not replied. Limits for each player and incident alarms were off.",
    ...sections,
  ].join("\n\n");
  const summary = `${totals.map(({ verb, times }) => `${verb}: ${times}.`).join(" ")} ${cost}`;
  return { markdown: `${markdown}\n`, summary, complete };
}

async function deedsIn(studio: Studio, { id, ownerId }: Channel): Promise<Deed[]> {
  const { db, ledger } = studio;
  const flagged = await db
    .select({ move: flags.move, reason: flags.reason, text: posts.text })
    .from(flags)
    .innerJoin(posts, eq(posts.id, flags.postId))
    .where(eq(posts.threadId, id))
    .orderBy(flags.id);
  const deeds: Deed[] = [
    ...flagged.map(
      ({ move, reason, text }): Deed => ({ verb: "Flagged", words: said(`${move}: ${reason}`), quote: text }),
    ),
    ...ledger.inThread(id).map((ticket) => ticketDeed(ticket, ledger.original(ticket))),
  ];
  const checked = and(eq(replies.threadId, id), inArray(replies.state, ["cleared", "blocked"]));
  for (const reply of await db.select().from(replies).where(checked).orderBy(replies.id)) {
    const handle = (await handleOf(db, reply.playerId)) ?? "";
    deeds.push({ ...replyDeed(reply), quote: reply.draft.split(slot).join(handle) });
  }
  // Behind the reporter's own flagged post, the rest waits on purpose (rule 17).
  const stalled = await isStalled(db, id, ownerId);
  const waiting = await postsAt(db, id, stalled ? ["unscreened"] : ["unscreened", "to-triage", "to-answer"]);
  const unchecked = await db.$count(replies, and(eq(replies.threadId, id), eq(replies.state, "unchecked")));
  const unfinished = waiting.length + unchecked > 0 || !(await threadOf(db, id));
  return unfinished ? [...deeds, { verb: "Not judged", words: "" }] : deeds;
}

function ticketDeed(ticket: Ticket, original: Ticket): Deed {
  const { summary, severity, sensitive } = reportOf(original);
  if (original !== ticket) return { verb: "Linked", words: `The same as ${labelOf(original)}: ${said(summary)}` };
  const forPeople = statusOf(ticket).name === "for-people";
  const next =
    ticket.kind === "feature"
      ? "The team would vote."
      : forPeople
        ? "It would go to people."
        : "A run would diagnose it.";
  return {
    verb: "Ticketed",
    words: `${labelOf(ticket)}, ${severity}${sensitive ? ", sensitive" : ""}: ${said(summary)}. ${next}`,
  };
}

function replyDeed({ state, purpose, finding }: Reply): Deed {
  if (state === "blocked") return { verb: "Blocked", words: `This would not have been posted. ${said(finding ?? "")}` };
  if (purpose === "notice") return { verb: "Acknowledged", words: "" };
  const kinds: Partial<Record<Reply["purpose"], string>> = {
    refusal: "It kept a spoiler.",
    gap: "It did not know, and would have told the team.",
  };
  return { verb: "Answered", words: kinds[purpose] ?? "" };
}
