import { on, once } from "node:events";
import { parseDuration } from "../config/duration.ts";
import type { Settings } from "../config/settings.ts";
import { NoVerdict } from "../model/errors.ts";
import type { Model } from "../model/model.ts";
import { clip } from "../platform/text.ts";
import { SandboxUnavailable } from "../sandbox/sandbox.ts";
import { WorkerProcess } from "./process.ts";
import { type Answers, type Assignment, fromWorker } from "./protocol.ts";
import { Session } from "./session.ts";
import { type Task, WorkerFailed } from "./task.ts";

export { type HostTool, type Task, WorkerFailed } from "./task.ts";

// The two reviews start together.
const mostSpares = 2;
const longestTimerMs = 2 ** 31 - 1;

/** Rule 18: each task gets a process that has seen no other, and the process ends with the task. */
export class WorkerPool {
  readonly #model: Model;
  readonly #settings: Settings;
  readonly #busy = new Set<WorkerProcess>();
  readonly #closing = new AbortController();
  #spares: WorkerProcess[] = [];

  constructor(model: Model, settings: Settings) {
    this.#model = model;
    this.#settings = settings;
    this.#refill();
  }

  /** Throws WorkerFailed, SandboxUnavailable, ModelDown, OverBudget, or the signal's reason. */
  async run<T>(task: Task<T>): Promise<{ result: T; patch: string }> {
    const { taskTime, taskSteps } = this.#settings.limits;
    const stop = new AbortController();
    const signal = AbortSignal.any([stop.signal, this.#closing.signal, ...(task.signal ? [task.signal] : [])]);
    signal.throwIfAborted();
    const session = new Session(this.#model, task, taskSteps, signal);

    const worker = this.#take();
    worker.ended.then((how) => stop.abort(new WorkerFailed(`Its process died (${how}).`)));
    const timer = setTimeout(
      (): void => stop.abort(new WorkerFailed(`It did not finish in ${taskTime} (limits.taskTime).`)),
      Math.min(parseDuration(taskTime) ?? 0, longestTimerMs),
    );
    const commandMs = (this.#settings.project?.testTimeoutSeconds ?? 600) * 1000;
    try {
      return await serve(worker, session, { sandbox: task.sandbox, wantPatch: !!task.wantPatch, commandMs }, signal);
    } catch (error) {
      signal.throwIfAborted();
      throw error instanceof NoVerdict ? new WorkerFailed(error.message) : error;
    } finally {
      clearTimeout(timer);
      await worker.end();
      this.#busy.delete(worker);
      setImmediate((): void => this.#refill());
    }
  }

  async close(): Promise<void> {
    this.#closing.abort(new Error("The worker pool is closed."));
    await Promise.all([...this.#spares.splice(0), ...this.#busy].map((worker) => worker.end()));
  }

  #take(): WorkerProcess {
    this.#spares = this.#spares.filter(({ child }) => child.connected);
    const worker = this.#spares.shift() ?? new WorkerProcess();
    this.#busy.add(worker);
    return worker;
  }

  #refill(): void {
    const wanted = this.#closing.signal.aborted ? 0 : Math.min(mostSpares, this.#settings.workers);
    while (this.#spares.length < wanted) this.#spares.push(new WorkerProcess());
  }
}

async function serve<T>(
  { child }: WorkerProcess,
  session: Session<T>,
  assignment: Assignment,
  signal: AbortSignal,
): Promise<{ result: T; patch: string }> {
  // A send fails only when the worker has died, which its exit reports.
  const send = (message: Assignment | Answers[keyof Answers]): boolean => child.send(message, (): void => {});
  const aborted = once(signal, "abort");
  send(assignment);
  for await (const [raw] of on(child, "message", { signal })) {
    const { data: message } = fromWorker.safeParse(raw);
    if (message?.type === "turn") {
      send({ calls: await session.turn(message.outputs) });
    } else if (message?.type === "call") {
      // A host tool knows no signal, and must not outlast the task's time.
      await Promise.race([session.call(message.id), aborted]);
      signal.throwIfAborted();
      send({ finished: session.finished !== undefined });
    } else if (message?.type === "done" && session.finished) {
      return { result: session.finished.result, patch: message.patch };
    } else if (message?.type === "failed") {
      throw new (message.noSandbox ? SandboxUnavailable : WorkerFailed)(clip(message.message, 2000));
    } else {
      break;
    }
  }
  throw new WorkerFailed("It sent a message that its parent did not expect.");
}
