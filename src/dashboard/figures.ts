import { and, count, desc, eq, gt, inArray, lt, notExists, or, sql } from "drizzle-orm";
import { discordLink } from "../discord/components.ts";
import { spent } from "../spend/meter.ts";
import { notes, posts, replies, threads } from "../store/schema.ts";
import { modelIsDown, outOfMoney, pausedBy } from "../studio/pause.ts";
import type { Studio } from "../studio/studio.ts";

/** What the dashboard shows besides tickets. Questions are counted over the last week. */
export interface Figures {
  pausedBy: string | undefined;
  modelDown: boolean;
  outOfMoney: boolean;
  /** Why the last run halted, if it did. */
  halted: string | undefined;
  quarantined: number;
  waiting: number;
  answered: number;
  needAPerson: number;
  gaps: { topic: string; link: string }[];
  /** How many reporters heard that a ticket shipped. */
  told: Map<number, number>;
  spentToday: number;
  dayBudget: number;
}

export async function figuresOf(studio: Studio): Promise<Figures> {
  const { db, ledger, settings } = studio;
  const thisWeek = gt(replies.at, new Date(Date.now() - 7 * 86_400_000));
  // A post that is being read right now is not worth an edit.
  const overdue = and(
    inArray(posts.stage, ["unscreened", "to-triage", "to-answer"]),
    lt(posts.storedAt, new Date(Date.now() - 60_000)),
  );
  const [stages] = await db
    .select({ flagged: sql<number>`count(*) filter (where ${posts.stage} = 'flagged')`.mapWith(Number), all: count() })
    .from(posts)
    .where(and(sql`${posts.stage} <> 'done'`, or(eq(posts.stage, "flagged"), overdue)));
  const [answered] = await db
    .select({ all: count() })
    .from(replies)
    .where(and(thisWeek, eq(replies.state, "sent"), inArray(replies.purpose, ["answer", "refusal"])));
  const teamReplied = db
    .select({ id: notes.id })
    .from(notes)
    .where(and(eq(notes.channelId, replies.threadId), gt(notes.postedAt, replies.at)));
  const unhelped = await db
    .select({ purpose: replies.purpose, topic: replies.topic, threadId: replies.threadId })
    .from(replies)
    .where(
      and(
        thisWeek,
        or(eq(replies.state, "blocked"), and(eq(replies.purpose, "gap"), eq(replies.state, "sent"))),
        notExists(teamReplied),
      ),
    )
    .orderBy(desc(replies.id));

  const told = new Map<number, number>();
  for (const { ticketId } of await db
    .select({ ticketId: replies.ticketId })
    .from(replies)
    .where(and(thisWeek, eq(replies.purpose, "shipped"), eq(replies.state, "sent")))) {
    const ticket = ledger.get(ticketId ?? 0);
    const id = ticket && ledger.original(ticket).id;
    if (id) told.set(id, (told.get(id) ?? 0) + 1);
  }
  return {
    pausedBy: pausedBy(studio),
    modelDown: modelIsDown(studio),
    outOfMoney: outOfMoney(studio),
    halted: studio.marks.get("halted"),
    quarantined: stages?.flagged ?? 0,
    waiting: (stages?.all ?? 0) - (stages?.flagged ?? 0),
    answered: answered?.all ?? 0,
    needAPerson: unhelped.length,
    gaps: unhelped
      .filter(({ purpose }) => purpose === "gap")
      .map(({ topic, threadId }) => ({
        topic: topic ?? "",
        link: discordLink(settings.discord?.guild ?? "", threadId),
      })),
    told,
    spentToday: await spent(db, { since: new Date(new Date().setUTCHours(0, 0, 0, 0)) }),
    dayBudget: settings.limits.dayDollars,
  };
}

/** All three forums and GitHub's issues, in one tally. */
export async function tallyOf({ db }: Studio): Promise<string> {
  const rows = await db
    .select({
      forum: threads.forum,
      all: count(),
      backlog: sql<number>`count(*) filter (where ${threads.backlog})`.mapWith(Number),
    })
    .from(threads)
    .where(eq(threads.deleted, false))
    .groupBy(threads.forum);
  const of = (forum: string): number => rows.find((row) => row.forum === forum)?.all ?? 0;
  const backlog = rows.filter(({ forum }) => forum !== "issue").reduce((sum, row) => sum + row.backlog, 0);
  return `Bug posts: ${of("bugs")}. Feature posts: ${of("features")}. Questions: ${of("questions")}. Open issues: ${of("issue")}. Backlog: ${backlog}.`;
}
