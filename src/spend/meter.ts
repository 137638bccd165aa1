import { setTimeout as sleep } from "node:timers/promises";
import { and, eq, gte, or, type SQL, sql } from "drizzle-orm";
import type { Role, Settings } from "../config/settings.ts";
import { type Meter, OverBudget, type Settle } from "../model/meter.ts";
import { dollars } from "../platform/text.ts";
import { advisoryLocks } from "../store/locks.ts";
import { runs, spend } from "../store/schema.ts";
import type { Db } from "../store/store.ts";

export interface Payer {
  ticketId?: number;
  runId?: string;
  authorId?: string;
}

interface Budget {
  scope: OverBudget["scope"];
  name: string;
  limit: number;
  rows: SQL | undefined;
}

interface Total {
  usd: number;
  /** The part of it that calls still under way have reserved. */
  underWay: number;
}

/** An older reservation was left by a crash. It stays counted, because its call may have been billed. */
const longestCallMs = 600_000;
const patienceMs = 30_000;
const retryMs = 200;
/** Sums of doubles are not exact, and a call that fits to the cent must pass. */
const rounding = 1e-9;

/** Rule 12. Each call's worst case is booked before it starts, under one lock that all processes share. */
export function storedMeter(db: Db, limits: Settings["limits"], payer: Payer): Meter {
  return {
    about: payer.ticketId ? `ticket-${payer.ticketId}` : payer.authorId && `author-${payer.authorId}`,
    async reserve(role: Role, worstCaseUsd: number): Promise<Settle> {
      const giveUpAt = performance.now() + patienceMs;
      for (;;) {
        const booked = await db.transaction((tx) => book(tx, limits, payer, role, worstCaseUsd));
        if (!(booked instanceof OverBudget)) {
          return async (usd: number): Promise<void> => {
            await db.update(spend).set({ usd, settled: true }).where(eq(spend.id, booked));
          };
        }
        if (performance.now() > giveUpAt) throw booked;
        await sleep(retryMs);
      }
    },
  };
}

/** What was spent, with calls still under way at their worst case. */
export async function spent(db: Db, by: { ticketId: number } | { runId: string } | { since: Date }): Promise<number> {
  const rows =
    "since" in by
      ? gte(spend.at, by.since)
      : "runId" in by
        ? eq(spend.runId, by.runId)
        : eq(spend.ticketId, by.ticketId);
  const [total] = await totals(db, [rows]);
  return (total as Total).usd;
}

/** The reservation's id. A refusal is returned if calls under way may yet leave room, and thrown if not. */
async function book(
  tx: Db,
  limits: Settings["limits"],
  payer: Payer,
  role: Role,
  usd: number,
): Promise<number | OverBudget> {
  await tx.execute(sql`select pg_advisory_xact_lock(${advisoryLocks.spend})`);
  let crowded: OverBudget | undefined;
  const all = await budgets(tx, limits, payer);
  const sums = await totals(
    tx,
    all.map(({ rows }) => rows),
  );
  for (const [n, { scope, name, limit }] of all.entries()) {
    const used = sums[n] as Total;
    if (used.usd + usd <= limit + rounding) continue;
    const refusal = new OverBudget(
      scope,
      `${name} has used ${dollars(used.usd)} of ${dollars(limit)}, and the next model call could cost ${dollars(usd)}.`,
    );
    if (!(used.usd - used.underWay + usd <= limit + rounding)) throw refusal;
    crowded ??= refusal;
  }
  if (crowded) return crowded;
  const [row] = await tx
    .insert(spend)
    .values({ ...payer, ticketId: payer.ticketId || null, role, usd, at: new Date() })
    .returning({ id: spend.id });
  return (row as { id: number }).id;
}

async function budgets(tx: Db, limits: Settings["limits"], { ticketId, runId, authorId }: Payer): Promise<Budget[]> {
  const today = gte(spend.at, new Date(new Date().setUTCHours(0, 0, 0, 0)));
  const all: Budget[] = [];
  if (ticketId) {
    all.push({ scope: "ticket", name: "This ticket", limit: limits.ticketDollars, rows: eq(spend.ticketId, ticketId) });
  }
  if (runId !== undefined) {
    all.push({ scope: "run", name: "This run", limit: await runBudget(tx, runId), rows: eq(spend.runId, runId) });
  }
  all.push({ scope: "day", name: "Today's work", limit: limits.dayDollars, rows: today });
  if (authorId) {
    const rows = and(eq(spend.authorId, authorId), today);
    all.push({ scope: "author", name: "Today's work for this player", limit: limits.authorDayDollars, rows });
  }
  return all;
}

/** Throws unless the run may still spend. */
async function runBudget(tx: Db, runId: string): Promise<number> {
  const [run] = await tx.select().from(runs).where(eq(runs.id, runId));
  if (run && (run.deadline <= new Date() || run.ending?.reason === "deadline")) {
    throw new OverBudget("deadline", "This run has reached its deadline.");
  }
  if (!run || run.ending) throw new OverBudget("run", "This run has ended.");
  return run.budget;
}

/** The sums for several sets of rows in one query, since every model call waits for it. */
async function totals(db: Db, sets: (SQL | undefined)[]): Promise<Total[]> {
  const open = and(eq(spend.settled, false), gte(spend.at, new Date(Date.now() - longestCallMs)));
  const sum = (rows: SQL | undefined): SQL<number> => sql`coalesce(sum(${spend.usd}) filter (where ${rows}), 0)`;
  const columns = sets.map((rows) => ({ usd: sum(rows), underWay: sum(and(rows, open)) }));
  const found = await db
    .select(Object.fromEntries(columns.entries()))
    .from(spend)
    .where(or(...sets));
  return found.flatMap(Object.values);
}
