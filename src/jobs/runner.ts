import { setTimeout as sleep } from "node:timers/promises";
import type { SQL } from "drizzle-orm";
import type { Logger } from "pino";
import type { Settings } from "../config/settings.ts";
import { Alarm } from "../platform/alarm.ts";
import { messageOf } from "../platform/user-error.ts";
import { storedMeter } from "../spend/meter.ts";
import type { Store } from "../store/store.ts";
import type { Result, Workshop } from "../workshop/workshop.ts";
import { publishBudgets, withBotBudgets } from "./budgets.ts";
import { type Claim, claim, expired, finish, type Holder, handBack, heldByBot, recover, renew } from "./leases.ts";
import type { JobQueue } from "./queue.ts";

export interface RunnerOptions {
  queue: JobQueue;
  store: Store;
  settings: Settings;
  slots: number;
  carryOut: Workshop["carryOut"];
  log: Logger;
  /** The bot, the default, takes back at once the jobs that a bot held before. So it must be leading by now. */
  holder?: Holder;
}

const beatMs = 5000;
const storeTries = 60;

/** Carries out queued jobs, `slots` at a time. Closing it hands unfinished jobs back to the queue. */
export async function startRunner(options: RunnerOptions): Promise<{ close(): Promise<void> }> {
  const runner = new Runner({ ...options, holder: options.holder ?? "bot" });
  await runner.start();
  return runner;
}

class Runner {
  readonly #o: Required<RunnerOptions>;
  readonly #working = new Map<Claim, { stop: AbortController; ended: Promise<void> }>();
  readonly #alarm = new Alarm();
  #taking: Promise<void> | undefined;
  #beating: Promise<void> | undefined;
  #pulse: NodeJS.Timeout | undefined;
  #lastBeatFailed = false;
  #closed = false;

  constructor(options: Required<RunnerOptions>) {
    this.#o = options;
  }

  async start(): Promise<void> {
    if (this.#o.holder === "bot") await publishBudgets(this.#o.store.db, this.#o.settings.limits);
    await this.#takeUp(this.#o.holder === "bot" ? heldByBot : expired);
    this.#o.queue.news.on("queued", this.#alarm.ring).on("ended", this.#drop);
    this.#pulse = setInterval(() => {
      this.#beating ??= this.#beat().finally(() => {
        this.#beating = undefined;
      });
    }, beatMs);
    this.#taking = this.#takeJobs();
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#pulse);
    this.#o.queue.news.off("queued", this.#alarm.ring).off("ended", this.#drop);
    this.#alarm.ring();
    await Promise.all([this.#taking, this.#beating]);
    const working = [...this.#working.values()];
    for (const { stop } of working) stop.abort();
    await Promise.all(working.map(({ ended }) => ended));
  }

  readonly #drop = (id: string): void => {
    for (const [job, { stop }] of this.#working) if (job.id === id) stop.abort();
  };

  async #takeJobs(): Promise<void> {
    const { queue, store, slots, holder, log } = this.#o;
    while (!this.#closed) {
      try {
        const id = this.#working.size < slots ? await queue.next() : undefined;
        if (id !== undefined) {
          const job = await claim(store.db, id, holder);
          if (job) this.#begin(job);
          continue;
        }
      } catch (err) {
        log.warn({ err }, "could not take a job");
      }
      await this.#alarm.sleep(queue.pollMs);
    }
  }

  #begin(job: Claim): void {
    const stop = new AbortController();
    const log = this.#o.log.child({ job: job.id, task: job.order.task });
    const ended = this.#work(job, stop.signal, log)
      .catch((err: unknown) => log.error({ err }, "could not store the end of a job; its lease will run out"))
      .finally(() => {
        this.#working.delete(job);
        this.#alarm.ring();
      });
    this.#working.set(job, { stop, ended });
  }

  async #work(job: Claim, signal: AbortSignal, log: Logger): Promise<void> {
    const { queue, store, settings, carryOut } = this.#o;
    log.info("job started");
    let result: Result;
    try {
      const limits = await withBotBudgets(store.db, settings.limits);
      const meter = storedMeter(store.db, limits, { ticketId: job.ticketId, runId: job.runId });
      signal.throwIfAborted();
      result = await carryOut(job.order, { meter, signal, progress: (line: string): void => log.debug(line) });
    } catch (err) {
      if (!signal.aborted) log.error({ err }, "job broke");
      result = { type: "interrupted", reason: "machine", detail: messageOf(err) };
    }
    if (signal.aborted) {
      log.info("job stopped");
      return handBack(store.db, job);
    }
    const counted = await this.#store(job, result, signal);
    log.info({ result: result.type }, counted ? "job finished" : "job finished after its lease had gone");
    if (counted) queue.news.emit("ended", job.id);
  }

  /** The result was paid for, so it waits out a restart of the database. */
  async #store(job: Claim, result: Result, signal: AbortSignal): Promise<boolean> {
    for (let tries = 1; ; tries++) {
      try {
        return await finish(this.#o.store.db, job, result);
      } catch (error) {
        if (tries === storeTries) throw error;
        await sleep(1000, undefined, { signal });
      }
    }
  }

  async #beat(): Promise<void> {
    try {
      const working = [...this.#working];
      if (working.length > 0) {
        const leases = working.map(([job]) => job.lease);
        const standing = await renew(this.#o.store.db, leases);
        for (const [job, { stop }] of working) if (!standing.includes(job.lease)) stop.abort();
      }
      // After an outage every lease looks expired. The other runners get one beat in which to renew theirs.
      if (this.#lastBeatFailed) await this.#o.queue.refill();
      else await this.#takeUp(expired);
      this.#lastBeatFailed = false;
    } catch (err) {
      if (!this.#lastBeatFailed) this.#o.log.warn({ err }, "the runner cannot reach the database");
      this.#lastBeatFailed = true;
    }
  }

  async #takeUp(lost: SQL): Promise<void> {
    const { queue, store } = this.#o;
    for (const id of await recover(store.db, lost)) queue.news.emit("ended", id);
    await queue.refill();
  }
}
