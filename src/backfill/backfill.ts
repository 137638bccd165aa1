import { eq } from "drizzle-orm";
import type { Bot } from "../bot/bot.ts";
import { takeIn } from "../intake/take-in.ts";
import { count } from "../platform/text.ts";
import { Turns } from "../platform/turns.ts";
import { spent } from "../spend/meter.ts";
import { posts, threads } from "../store/schema.ts";
import { modelIsDown, pausedBy } from "../studio/pause.ts";
import type { Studio } from "../studio/studio.ts";

/** Kept in the store, so that it outlives a restart. */
interface Backfill {
  began: number;
  done: number;
  /** Oldest first, so that the first report of a bug becomes the original. */
  left: string[];
}

/** The rest of each day's budget is kept for new posts and for runs. */
const shareOfTheDay = 0.5;
const edits = new Turns();
const working = new WeakSet<Bot>();

export function backfillOf({ marks }: Studio): Backfill | undefined {
  return JSON.parse(marks.get("backfill") ?? "null") ?? undefined;
}

export function backfillDayDollars({ settings }: Studio): number {
  return settings.limits.dayDollars * shareOfTheDay;
}

/** Adds to the backfill under way, if there is one. Returns how many threads now wait. */
export async function beginBackfill(studio: Studio, ids: string[]): Promise<number> {
  await edit(studio, (now = { began: Date.now(), done: 0, left: [] }) => ({
    ...now,
    left: [...new Set([...now.left, ...ids])],
  }));
  return backfillOf(studio)?.left.length ?? 0;
}

/** Threads that were taken on stay so. The others stay in the backlog. */
export function stopBackfill(studio: Studio): Promise<void> {
  return edit(studio, () => undefined);
}

/** Takes on one thread after another, until none is left or it has to wait for a later tick. */
export async function continueBackfill(bot: Bot): Promise<void> {
  const { studio } = bot;
  if (working.has(bot)) return;
  working.add(bot);
  try {
    for (const id of backfillOf(studio)?.left ?? []) {
      if (!backfillOf(studio)?.left.includes(id) || (await mustWait(studio))) return;
      await takeOn(bot, id).catch((error: unknown) =>
        studio.log.warn({ err: error, thread: id }, "could not take on an old thread; it waits"),
      );
    }
    const ended = backfillOf(studio);
    if (!ended || ended.left.length > 0) return;
    const news = `🟢 **Backfill finished.** I took on ${count(ended.done, "old thread")}.`;
    await studio.community.tell(`backfill:${ended.began}:${ended.done}`, news);
    await edit(studio, (now) => (now?.left.length ? now : undefined));
  } finally {
    working.delete(bot);
  }
}

async function mustWait(studio: Studio): Promise<boolean> {
  if (pausedBy(studio)) return true;
  // Only a call that works ends an outage, so one post must be left waiting to make it.
  if (modelIsDown(studio) && (await studio.db.$count(posts, eq(posts.stage, "unscreened"))) > 0) return true;
  return (
    (await spent(studio.db, { since: new Date(new Date().setUTCHours(0, 0, 0, 0)) })) >= backfillDayDollars(studio)
  );
}

async function takeOn({ studio, forums }: Bot, id: string): Promise<void> {
  await studio.db.update(threads).set({ backlog: false }).where(eq(threads.id, id));
  await forums.readWhole(id);
  // Its posts are stored now, so from here on they wait like any others if a budget, a rate or a crash stops them.
  await edit(studio, (now) => now && { ...now, done: now.done + 1, left: now.left.filter((each) => each !== id) });
  await takeIn(studio, id);
}

function edit(studio: Studio, change: (now: Backfill | undefined) => Backfill | undefined): Promise<void> {
  return edits.take("backfill", () => {
    const next = change(backfillOf(studio));
    return studio.marks.set("backfill", next && JSON.stringify(next));
  });
}
