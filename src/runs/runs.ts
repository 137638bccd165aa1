import { randomBytes } from "node:crypto";
import { eq, isNull } from "drizzle-orm";
import { firstLine, storable } from "../platform/text.ts";
import { Turns } from "../platform/turns.ts";
import { messageOf } from "../platform/user-error.ts";
import { runs } from "../store/schema.ts";
import type { Db } from "../store/store.ts";
import type { Studio } from "../studio/studio.ts";

type Row = typeof runs.$inferSelect;
export type Ending = NonNullable<Row["ending"]>;

export interface Script {
  work(run: Run): Promise<void>;
  /** Runs once the run has an ending, whatever it is. Must be safe to repeat. */
  wrapUp(run: Run, ending: Ending): Promise<void>;
  /** Where a person can move the deadline: the time that they want. */
  deadline?(run: Run): Promise<Date | undefined>;
}

const clockMs = 1000;

/** The run that a crash or a shutdown cut short, or that is under way. */
export async function unfinishedRun(db: Db): Promise<Row | undefined> {
  const [row] = await db.select().from(runs).where(isNull(runs.endedAt));
  return row;
}

/** One stretch of work that a person started, with its deadline and budget in storage (rule 12). */
export class Run {
  readonly row: Row;
  readonly #studio: Studio;
  readonly #script: Script;
  readonly #stop = new AbortController();
  readonly #turns = new Turns();
  #suspended = false;

  constructor(studio: Studio, row: Row, script: Script) {
    this.#studio = studio;
    this.#script = script;
    this.row = row;
    if (row.ending) this.#stop.abort();
  }

  get id(): string {
    return this.row.id;
  }

  /** Aborts when the run ends, which ends its work in flight. */
  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  /** The first ending stands. */
  async end(reason: Ending["reason"], detail: string): Promise<void> {
    if (this.row.ending) return;
    this.row.ending = { reason, detail: storable(detail) };
    this.#stop.abort();
    await this.#studio.db.update(runs).set({ ending: this.row.ending }).where(eq(runs.id, this.id));
  }

  /** Called before each phase. Throws if the run is over. */
  async checkpoint(): Promise<void> {
    if (this.#suspended) throw new Error("The bot is shutting down.");
    this.signal.throwIfAborted();
    await this.#turns.take("deadline", () => this.#moveDeadline());
    if (Date.now() >= this.row.deadline.getTime()) await this.end("deadline", "Its time ran out.");
    this.signal.throwIfAborted();
  }

  /** No further phase starts, but the run gets no ending, so that the next start resumes it. */
  suspend(): void {
    this.#suspended = true;
  }

  /** The meter goes by the stored row, on every machine. */
  async #moveDeadline(): Promise<void> {
    const deadline = await this.#script.deadline?.(this);
    if (!deadline || deadline.getTime() === this.row.deadline.getTime()) return;
    await this.#studio.db.update(runs).set({ deadline }).where(eq(runs.id, this.id));
    this.row.deadline = deadline;
  }
}

/** There is at most one run at a time, and it outlives a restart. */
export class Runs {
  readonly #studio: Studio;
  readonly #scripts: Partial<Record<Row["kind"], Script>>;
  readonly #turns = new Turns();
  #active: { run: Run; finished: Promise<void> } | undefined;
  #suspended = false;

  constructor(studio: Studio, scripts: Partial<Record<Row["kind"], Script>>) {
    this.#studio = studio;
    this.#scripts = scripts;
  }

  get current(): Run | undefined {
    return this.#active?.run;
  }

  /** Resolves when the current run, if any, has wrapped up. */
  async finished(): Promise<void> {
    await this.#active?.finished;
  }

  /** Starts a run, or joins the one that is under way. */
  start(kind: Row["kind"], startedBy: string, ms: number): Promise<{ run: Run; joined: boolean }> {
    return this.#turns.take("start", async () => {
      // A run that has ended but was never closed must be closed first, not joined.
      await this.#pickUp();
      if (this.#active?.run.row.ending) await this.#active.finished;
      await this.#pickUp();
      if (this.#active) return { run: this.#active.run, joined: true };
      const now = new Date();
      const id = `${now.toISOString().slice(0, 16).replace(/[-:]/g, "").replace("T", "-")}-${randomBytes(4).toString("hex")}`;
      const budget = this.#studio.settings.limits.runDollars;
      const row: Row = {
        id,
        kind,
        startedBy,
        budget,
        startedAt: now,
        deadline: new Date(now.getTime() + ms),
        ending: null,
        endedAt: null,
      };
      await this.#studio.db.insert(runs).values(row);
      return { run: this.#conduct(row), joined: false };
    });
  }

  /** Carries on with a run that a crash or a shutdown cut short, under its old deadline. */
  resume(): Promise<void> {
    return this.#turns.take("start", () => this.#pickUp());
  }

  /** For shutdown: what breaks from here on is not the run's fault, and the next start resumes it. */
  suspend(): void {
    this.#suspended = true;
    this.current?.suspend();
  }

  async #pickUp(): Promise<void> {
    if (this.#active || this.#suspended) return;
    const row = await unfinishedRun(this.#studio.db);
    if (row) this.#conduct(row);
  }

  #conduct(row: Row): Run {
    const { db, log, changes, jobs, marks } = this.#studio;
    const script = this.#scripts[row.kind];
    if (!script) throw new Error(`This process cannot carry on with ${row.kind} ${row.id}.`);
    const run = new Run(this.#studio, row, script);
    // A repeating look at the wall clock also copes with a deadline that moves, and with a machine that slept.
    const clock = setInterval(() => run.checkpoint().catch(() => undefined), clockMs);
    const play = async (): Promise<void> => {
      try {
        await run.checkpoint();
        await script.work(run);
        // Work that a shutdown cut short can look finished.
        if (this.#suspended) return;
        await run.end("done", "");
      } catch (error) {
        if (this.#suspended) return;
        if (!run.signal.aborted) log.error({ err: error, run: run.id }, "the run broke");
        await run.end("halted", messageOf(error));
      }
      await jobs.cancelOutside(null);
      await marks.set("halted", row.ending?.reason === "halted" ? firstLine(row.ending.detail) : undefined);
      // A summary that cannot be sent must not keep every later run from starting.
      await script.wrapUp(run, row.ending as Ending).catch((error: unknown) => {
        if (this.#suspended) throw error;
        log.error({ err: error, run: run.id }, "could not report the end of the run");
      });
      await db.update(runs).set({ ending: row.ending, endedAt: new Date() }).where(eq(runs.id, run.id));
    };
    const finished = play()
      .catch((error: unknown) =>
        log.error({ err: error, run: run.id }, "could not close the run; it will be picked up again"),
      )
      .finally(() => {
        clearTimeout(clock);
        this.#active = undefined;
        changes.emit("state");
      });
    this.#active = { run, finished };
    changes.emit("state");
    return run;
  }
}
