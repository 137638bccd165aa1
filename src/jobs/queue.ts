import { EventEmitter, setMaxListeners } from "node:events";
import { and, eq, inArray, ne, or, type SQL, sql } from "drizzle-orm";
import pLimit from "p-limit";
import PgBoss from "pg-boss";
import { Alarm } from "../platform/alarm.ts";
import { jobs } from "../store/schema.ts";
import type { Db, Store } from "../store/store.ts";
import type { Order, Result } from "../workshop/workshop.ts";
import { fromStored, toStored } from "./stored-form.ts";

export interface Job {
  id: string;
  /** 0 when the job belongs to no ticket. */
  ticketId: number;
  runId: string;
  order: Order;
}

/** The bot is shutting down. The job is untouched, and the next start can join it. */
export class QueueClosed extends Error {}

const queueName = "jobs";

/** The `jobs` table is the truth. pg-boss only carries ids to runners, so it can be emptied and refilled at any time. */
export class JobQueue {
  /** How the two sides hear of each other at once within one process. Other processes poll. */
  readonly news = new EventEmitter<{ queued: []; ended: [id: string]; closed: [] }>().setMaxListeners(0);
  readonly pollMs: number;
  readonly #db: Db;
  readonly #boss: PgBoss;
  /** Jobs enter the queue in the order in which they were submitted, and a cancel cannot overtake a new try. */
  readonly #inTurn = pLimit(1);
  #closed = false;

  private constructor(store: Store, boss: PgBoss) {
    this.#db = store.db;
    this.#boss = boss;
    this.pollMs = store.embedded ? 30_000 : 500;
  }

  static async open(store: Store): Promise<JobQueue> {
    // Leases do the work of pg-boss's own expiry and retries, and its timers would write while the bot is idle.
    const boss = new PgBoss({ db: store, supervise: false, schedule: false });
    await boss.start();
    // "short" keeps one waiting entry for each key, which makes refilling safe to repeat.
    await boss.createQueue(queueName, { name: queueName, policy: "short" });
    return new JobQueue(store, boss);
  }

  /** Joins the job of this id, or starts it if it is new, cancelled or was interrupted. An abort cancels it. */
  async submit(job: Job, signal: AbortSignal): Promise<Result> {
    signal.throwIfAborted();
    const alarm = new Alarm();
    const ringIfOurs = (id: string): void => {
      if (id === job.id) alarm.ring();
    };
    this.news.on("ended", ringIfOurs).on("closed", alarm.ring);
    // All of a run's jobs share its signal.
    setMaxListeners(0, signal);
    signal.addEventListener("abort", alarm.ring);
    try {
      await this.#inTurn(() => this.#enqueue(job));
      for (;;) {
        if (this.#closed) throw new QueueClosed(`The queue closed before job ${job.id} ended.`);
        if (signal.aborted) {
          await this.#cancel(eq(jobs.id, job.id));
          throw signal.reason;
        }
        // The job outlives a restart of the database, so the wait does too.
        const row = await this.#read(job.id).catch(() => "unreachable" as const);
        if (row !== "unreachable") {
          if (row?.state === "done") return fromStored(row.result);
          if (!row || row.state === "cancelled") throw new Error(`Job ${job.id} was cancelled.`);
        }
        await alarm.sleep(this.pollMs);
      }
    } finally {
      this.news.off("ended", ringIfOurs).off("closed", alarm.ring);
      signal.removeEventListener("abort", alarm.ring);
    }
  }

  async result(id: string): Promise<Result | null> {
    const row = await this.#read(id);
    return row?.state === "done" ? fromStored(row.result) : null;
  }

  /** Cancels the unfinished jobs of every run but this one. */
  async cancelOutside(runId: string | null): Promise<void> {
    await this.#cancel(runId === null ? undefined : ne(jobs.runId, runId));
  }

  /** For runners: the id of the job that has waited longest. It may have been cancelled since. */
  async next(): Promise<string | undefined> {
    // Otherwise an entry stays hidden for the rest of the millisecond in which it was sent.
    const [entry] = await this.#boss.fetch<{ id: string }>(queueName, { ignoreStartAfter: true });
    if (entry) await this.#boss.deleteJob(queueName, entry.id);
    return entry?.data.id;
  }

  /** For runners: offers every waiting job again, in case pg-boss has no entry for it. */
  async refill(): Promise<void> {
    const waiting = this.#db.select({ id: jobs.id }).from(jobs).where(eq(jobs.state, "queued"));
    for (const { id } of await waiting.orderBy(jobs.createdAt)) await this.#offer(id);
  }

  /** Leaves unfinished jobs for the next start. */
  async close(): Promise<void> {
    this.#closed = true;
    this.news.emit("closed");
    await this.#inTurn(() => this.#boss.stop({ graceful: false }));
  }

  async #enqueue({ id, ticketId, runId, order }: Job): Promise<void> {
    if (this.#closed) return;
    const fresh = { ticketId, runId, order: toStored(order), state: "queued", lease: null, result: null } as const;
    const started = await this.#db
      .insert(jobs)
      .values({ id, ...fresh })
      .onConflictDoUpdate({
        target: jobs.id,
        set: { ...fresh, createdAt: sql`now()` },
        setWhere: or(eq(jobs.state, "cancelled"), sql`${jobs.result} ->> 'type' = 'interrupted'`) as SQL,
      })
      .returning({ id: jobs.id });
    if (started.length > 0) await this.#offer(id);
  }

  async #offer(id: string): Promise<void> {
    if (await this.#boss.send(queueName, { id }, { singletonKey: id })) this.news.emit("queued");
  }

  #cancel(which: SQL | undefined): Promise<void> {
    return this.#inTurn(async (): Promise<void> => {
      const cancelled = await this.#db
        .update(jobs)
        .set({ state: "cancelled", lease: null })
        .where(and(inArray(jobs.state, ["queued", "running"]), which))
        .returning({ id: jobs.id });
      for (const { id } of cancelled) this.news.emit("ended", id);
    });
  }

  async #read(id: string): Promise<Pick<typeof jobs.$inferSelect, "state" | "result"> | undefined> {
    const [row] = await this.#db.select({ state: jobs.state, result: jobs.result }).from(jobs).where(eq(jobs.id, id));
    return row;
  }
}
