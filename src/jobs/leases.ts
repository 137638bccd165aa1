/**
 * A runner's hold on a job. A lease reads `losses:holder:nonce`. While the job waits again, the column keeps only the
 * number of runners that it has lost, so no earlier lease matches it.
 */
import { randomUUID } from "node:crypto";
import { and, eq, inArray, like, lt, type SQL, sql } from "drizzle-orm";
import { jobs } from "../store/schema.ts";
import type { Db } from "../store/store.ts";
import type { Order, Result } from "../workshop/workshop.ts";
import type { Job } from "./queue.ts";
import { fromStored, toStored } from "./stored-form.ts";

export type Holder = "bot" | "worker";
export type Claim = Job & { lease: string };

const mostLosses = 3;
const running = eq(jobs.state, "running");

/** By the database's clock, because the runners' clocks may differ. */
export const expired: SQL = lt(jobs.heartbeatAt, sql`now() - interval '30 seconds'`);
export const heldByBot: SQL = like(jobs.lease, "%:bot:%");

/** Nothing if the job no longer waits. */
export async function claim(db: Db, id: string, holder: Holder): Promise<Claim | undefined> {
  const [row] = await db
    .update(jobs)
    .set({
      state: "running",
      lease: sql`coalesce(${jobs.lease}, '0') || ${`:${holder}:${randomUUID()}`}::text`,
      heartbeatAt: sql`now()`,
    })
    .where(and(eq(jobs.id, id), eq(jobs.state, "queued")))
    .returning();
  return row && asClaim(row);
}

/** Returns the leases that still stand. */
export async function renew(db: Db, leases: string[]): Promise<(string | null)[]> {
  const renewed = await db
    .update(jobs)
    .set({ heartbeatAt: sql`now()` })
    .where(and(running, inArray(jobs.lease, leases)))
    .returning({ lease: jobs.lease });
  return renewed.map(({ lease }) => lease);
}

/** False if the lease has gone, and the result with it. */
export async function finish(db: Db, job: Claim, result: Result): Promise<boolean> {
  const done = await db
    .update(jobs)
    .set({ state: "done", lease: null, result: toStored(result) })
    .where(held(job))
    .returning({ id: jobs.id });
  return done.length > 0;
}

/** Puts the job back in the queue. A runner that shuts down in good order is not a loss. */
export async function handBack(db: Db, job: Claim, losses: number = lossesOf(job)): Promise<void> {
  await db
    .update(jobs)
    .set({ state: "queued", lease: String(losses) })
    .where(held(job));
}

/** Takes jobs away from lost runners, and returns those that have now lost too many to be tried again. */
export async function recover(db: Db, lost: SQL): Promise<string[]> {
  const failed: string[] = [];
  for (const job of (await db.select().from(jobs).where(and(running, lost))).map(asClaim)) {
    const losses = lossesOf(job) + 1;
    if (losses < mostLosses) await handBack(db, job, losses);
    else if (await finish(db, job, failure(job.order))) failed.push(job.id);
  }
  return failed;
}

function failure(order: Order): Result {
  const detail = `${mostLosses} runners in a row died while they worked on this. It may use up the machine's memory.`;
  if (order.task === "baseline") return { type: "baseline", green: false, detail };
  return { type: "attempt", attempt: { outcome: "failed", detail } };
}

function held({ id, lease }: Claim): SQL | undefined {
  return and(eq(jobs.id, id), running, eq(jobs.lease, lease));
}

function lossesOf({ lease }: Claim): number {
  return Number.parseInt(lease, 10);
}

function asClaim({ id, ticketId, runId, order, lease }: typeof jobs.$inferSelect): Claim {
  return { id, ticketId, runId, order: fromStored(order), lease: lease as string };
}
