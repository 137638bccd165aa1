import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { and, eq } from "drizzle-orm";
import { pino } from "pino";
import type { BotConfig } from "../bot/assemble.ts";
import { NotYet, storeThread } from "../discord/forum-thread.ts";
import type { Channel } from "../discord/read.ts";
import { takeIn } from "../intake/take-in.ts";
import { ModelDown } from "../model/errors.ts";
import { OverBudget } from "../model/meter.ts";
import { objectionTo } from "../outbox/clearance.ts";
import { tellReporter } from "../outbox/tell-reporters.ts";
import { storable } from "../platform/text.ts";
import { messageOf } from "../platform/user-error.ts";
import { spent } from "../spend/meter.ts";
import { notes, replies } from "../store/schema.ts";
import { openStore } from "../store/store.ts";
import { openStudio } from "../studio/open.ts";
import type { Community, Studio } from "../studio/studio.ts";
import { Reader } from "./reader.ts";
import { type Report, writeUp } from "./report.ts";

export interface Terms {
  threads: number;
  budget: number;
  /** Ends it after the thread in hand. The report still comes. */
  signal: AbortSignal;
  progress(line: string): void;
}

const nobody: Community = {
  tell: async (): Promise<void> => {},
  reread: async (): Promise<void> => {},
  readTeamChannels: async (): Promise<void> => {},
};

/** Puts real threads through the real intake and outbox checks, on a store that is thrown away. Nothing is sent. */
export async function rehearse(config: BotConfig, terms: Terms): Promise<Report> {
  const reader = new Reader(config);
  const threads = await reader.newest(terms.threads);
  const dataDir = await mkdtemp(join(tmpdir(), "bugbot-rehearsal-"));
  const undo: (() => Promise<void>)[] = [() => rm(dataDir, { recursive: true, force: true })];
  try {
    const scratch = scratchConfig(config, dataDir);
    const store = await openStore(scratch.settings, scratch.secrets);
    undo.push(() => store.close());
    const { studio, workbench } = await openStudio(scratch, store, pino({ enabled: false }), nobody);
    undo.push(() => workbench.close());
    const stopped = await play(studio, reader, threads, terms);
    return await writeUp(studio, reader, threads, { budget: terms.budget, stopped });
  } finally {
    for (const step of undo.reverse()) await step();
  }
}

/** Weeks of posts arrive here within minutes, so limits that count by the hour or the day would give false results. */
function scratchConfig({ file, settings, secrets }: BotConfig, dataDir: string): BotConfig {
  const limits = { ...settings.limits, authorPostsPerHour: Infinity, authorDayDollars: Infinity };
  const incidents = { ...settings.incidents, players: Infinity };
  const { DATABASE_URL: _, ...others } = secrets;
  return { file, secrets: others, settings: { ...settings, dataDir, workers: 0, limits, incidents } };
}

/** One thread at a time, so that a duplicate meets its original. Returns why it stopped early, if it did. */
async function play(studio: Studio, reader: Reader, threads: Channel[], terms: Terms): Promise<string | undefined> {
  const { db, ledger, settings } = studio;
  for (const [at, { id }] of threads.entries()) {
    if (terms.signal.aborted) return "It was interrupted.";
    terms.progress(`Thread ${at + 1} of ${threads.length}`);
    // The day's budget is the rehearsal's, and midnight must not renew it.
    const today = await spent(db, { since: new Date(new Date().setUTCHours(0, 0, 0, 0)) });
    settings.limits.dayDollars = terms.budget - ((await spent(db, { since: new Date(0) })) - today);
    try {
      await storeThread(studio, reader, id, true);
      // The bot stays out of a thread once the team has replied. On the day, it would have come first.
      await db.delete(notes);
      await takeIn(studio, id);
      for (const ticket of ledger.inThread(id)) await tellReporter(studio, ticket);
      await checkReplies(studio, id);
    } catch (error) {
      if (error instanceof NotYet || error instanceof OverBudget) continue;
      // What was paid for so far is still worth a report.
      return `${error instanceof ModelDown ? "The model is not answering" : "A thread failed"}: ${messageOf(error)}`;
    }
  }
  return undefined;
}

async function checkReplies(studio: Studio, threadId: string): Promise<void> {
  const { db } = studio;
  const unchecked = and(eq(replies.threadId, threadId), eq(replies.state, "unchecked"));
  for (const reply of await db.select().from(replies).where(unchecked).orderBy(replies.id)) {
    const finding = await objectionTo(studio, reply);
    await db
      .update(replies)
      .set({ state: finding ? "blocked" : "cleared", finding: finding && storable(finding) })
      .where(eq(replies.id, reply.id));
  }
}
