import { gte, sum } from "drizzle-orm";
import { flags, spend } from "../store/schema.ts";
import type { Studio } from "../studio/studio.ts";
import { after, every, latest, type Ticket } from "../tickets/facts.ts";

/** All of it comes from facts, flags and spend, which retention never deletes. */
export interface Stats {
  /** Oldest first. Each starts on a Monday, UTC. */
  weeks: { start: Date; opened: number; merged: number }[];
  /** The PRs that were opened in those weeks. */
  pulls: Pull[];
  usd: number;
  /** On bug tickets, failed attempts included. */
  bugUsd: number;
  flags: { all: number; released: number; dismissed: number };
}

export interface Pull {
  ticket: Ticket;
  state: "open" | "merged" | "closed";
  lines: number | undefined;
  openedAt: Date;
  mergedAt: Date | undefined;
  shippedAt: Date | undefined;
}

const weekMs = 7 * 86_400_000;
const aMonday = Date.UTC(2024, 0, 1);

/** A PR that the bot pushed to again is recorded as opened again, but it is one PR. */
function pullsOf(ticket: Ticket): Pull[] {
  const { facts } = ticket;
  const pushes = every(facts, "pr-opened");
  const firsts = pushes.filter((push) => pushes.find(({ number }) => number === push.number) === push);
  return firsts.map(({ number, at }): Pull => {
    const seen = every(facts, "pr-seen").filter((fact) => fact.number === number);
    const merged = seen.find(({ state }) => state === "merged");
    const job = pushes.findLast((push) => push.number === number)?.job;
    return {
      ticket,
      state: merged?.state ?? latest(seen, "pr-seen")?.state ?? "open",
      lines: every(facts, "attempted").find((attempt) => attempt.job === job)?.lines,
      openedAt: at,
      mergedAt: merged?.at,
      shippedAt: merged && every(after(facts, merged.id), "shipped")[0]?.at,
    };
  });
}

/** The last `length` weeks, of which the newest is not over. */
export async function statsOf({ db, ledger }: Pick<Studio, "db" | "ledger">, length: number): Promise<Stats> {
  const weekOf = (time: Date): number => Math.floor((time.getTime() - aMonday) / weekMs);
  const firstWeek = weekOf(new Date()) - length + 1;
  const since = new Date(aMonday + firstWeek * weekMs);
  const all = ledger.all().flatMap(pullsOf);
  const weeks = Array.from({ length }, (_, at) => ({
    start: new Date(since.getTime() + at * weekMs),
    opened: all.filter(({ openedAt }) => weekOf(openedAt) === firstWeek + at).length,
    merged: all.filter(({ mergedAt }) => mergedAt && weekOf(mergedAt) === firstWeek + at).length,
  }));

  const paid = await db
    .select({ ticketId: spend.ticketId, usd: sum(spend.usd).mapWith(Number) })
    .from(spend)
    .where(gte(spend.at, since))
    .groupBy(spend.ticketId);
  const total = (rows: typeof paid): number => rows.reduce((so, { usd }) => so + usd, 0);
  const rulings = (await db.select({ ruling: flags.ruling }).from(flags).where(gte(flags.at, since))).map(
    ({ ruling }) => ruling,
  );
  const ruled = (as: (typeof rulings)[number]): number => rulings.filter((ruling) => ruling === as).length;
  return {
    weeks,
    pulls: all.filter(({ openedAt }) => openedAt >= since),
    usd: total(paid),
    bugUsd: total(paid.filter(({ ticketId }) => ledger.get(ticketId ?? 0)?.kind === "bug")),
    flags: { all: rulings.length, released: ruled("released"), dismissed: ruled("dismissed") },
  };
}
