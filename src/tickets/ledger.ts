import { asc, eq } from "drizzle-orm";
import { storable } from "../platform/text.ts";
import { Turns } from "../platform/turns.ts";
import { facts, tickets } from "../store/schema.ts";
import type { Db } from "../store/store.ts";
import { type Entry, type Fact, lastFactId, type Ticket } from "./facts.ts";
import { statusOf } from "./status.ts";

export type NewTicket = Pick<Ticket, "kind" | "threadId" | "reporterId"> & { facts: Fact[] };

/**
 * Every ticket and its facts. Only the leading bot writes them, so it keeps them in memory and writes through:
 * reading costs no query, and nothing is believed before it is stored.
 */
export class Ledger {
  readonly #db: Db;
  readonly #changed: (ticket: Ticket) => void;
  readonly #tickets = new Map<number, Ticket>();
  readonly #byThread = new Map<string, Ticket[]>();
  readonly #settledThrough = new Map<number, number>();
  readonly #turns = new Turns();

  constructor(db: Db, changed: (ticket: Ticket) => void) {
    this.#db = db;
    this.#changed = changed;
  }

  async load(): Promise<void> {
    for (const { settledThrough, ...row } of await this.#db.select().from(tickets).orderBy(asc(tickets.id))) {
      this.#keep({ ...row, facts: [] });
      this.#settledThrough.set(row.id, settledThrough);
    }
    for (const row of await this.#db.select().from(facts).orderBy(asc(facts.id))) {
      (this.#tickets.get(row.ticketId)?.facts as Entry[] | undefined)?.push(entryOf(row));
    }
  }

  get(id: number): Ticket | undefined {
    return this.#tickets.get(id);
  }

  all(): Ticket[] {
    return [...this.#tickets.values()];
  }

  inThread(threadId: string): Ticket[] {
    return this.#byThread.get(threadId) ?? [];
  }

  /** The ticket that carries the work: itself, unless it is a duplicate. */
  original(ticket: Ticket): Ticket {
    const status = statusOf(ticket);
    const parent = status.name === "duplicate" ? this.get(status.of) : undefined;
    return parent ?? ticket;
  }

  duplicatesOf(ticket: Ticket): Ticket[] {
    const linked = ticket.facts.flatMap((fact) =>
      fact.type === "added" && fact.from ? (this.get(fact.from) ?? []) : [],
    );
    return [...new Set(linked)].filter((other) => this.original(other) === ticket);
  }

  /** Opens tickets in one transaction with whatever marks their posts as handled. `first` may call it all off. */
  async open(fresh: NewTicket[], first: (db: Db) => Promise<boolean>): Promise<Ticket[]> {
    const opened = await this.#db.transaction(async (db): Promise<Ticket[]> => {
      if (!(await first(db))) return [];
      const made: Ticket[] = [];
      for (const { facts: list, ...ticket } of fresh) {
        const nth = this.inThread(ticket.threadId).length + made.length + 1;
        for (const { settledThrough: _, ...row } of await db
          .insert(tickets)
          .values({ ...ticket, nth })
          .returning()) {
          const values = list.map((fact) => ({ ticketId: row.id, key: fact.type, fact: cleaned(fact) }));
          made.push({ ...row, facts: (await db.insert(facts).values(values).returning()).map(entryOf) });
        }
      }
      return made;
    });
    for (const ticket of opened) this.#keep(ticket);
    for (const ticket of opened) this.#changed(ticket);
    return opened;
  }

  /** Recording the same key again changes nothing. */
  record(ticket: Ticket, key: string, fact: Fact): Promise<void> {
    return this.amend(ticket, (write) => write(key, fact));
  }

  /** For a change that depends on the ticket's state: nothing else is recorded on it meanwhile. */
  amend<T>(ticket: Ticket, change: (write: (key: string, fact: Fact) => Promise<void>) => Promise<T>): Promise<T> {
    return this.#turns.take(ticket.id, async () => {
      const before = ticket.facts;
      try {
        return await change((key, fact) => this.#write(ticket, key, fact));
      } finally {
        if (ticket.facts !== before) this.#changed(ticket);
      }
    });
  }

  unsettled(): Ticket[] {
    return this.all().filter((ticket) => (this.#settledThrough.get(ticket.id) ?? 0) < lastFactId(ticket));
  }

  async markSettled(ticket: Ticket, factId: number): Promise<void> {
    if (this.#settledThrough.get(ticket.id) === factId) return;
    await this.#db.update(tickets).set({ settledThrough: factId }).where(eq(tickets.id, ticket.id));
    this.#settledThrough.set(ticket.id, factId);
  }

  async #write(ticket: Ticket, key: string, fact: Fact): Promise<void> {
    if (ticket.facts.some((entry) => entry.key === key)) return;
    // The row can exist already if the connection broke after an earlier commit.
    const rows = await this.#db
      .insert(facts)
      .values({ ticketId: ticket.id, key, fact: cleaned(fact) })
      .onConflictDoUpdate({ target: [facts.ticketId, facts.key], set: { key } })
      .returning();
    ticket.facts = [...ticket.facts, ...rows.map(entryOf)].sort((a, b) => a.id - b.id);
  }

  #keep(ticket: Ticket): void {
    this.#tickets.set(ticket.id, ticket);
    this.#byThread.set(ticket.threadId, [...this.inThread(ticket.threadId), ticket]);
  }
}

function entryOf({ id, key, at, fact }: typeof facts.$inferSelect): Entry {
  return { ...fact, id, key, at };
}

function cleaned(fact: Fact): Fact {
  return JSON.parse(JSON.stringify(fact, (_, value: unknown) => (typeof value === "string" ? storable(value) : value)));
}
