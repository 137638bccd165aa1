import type { SettingsWith } from "../config/settings.ts";
import { ModelDown } from "../model/errors.ts";
import { type Meter, OverBudget } from "../model/meter.ts";
import type { Model } from "../model/model.ts";
import { messageOf } from "../platform/user-error.ts";
import { Checkouts } from "../proof/checkouts.ts";
import type { Repository } from "../repository/repository.ts";
import { SandboxUnavailable } from "../sandbox/sandbox.ts";
import { WorkerFailed, WorkerPool } from "../worker/pool.ts";
import { runText } from "./briefing.ts";
import { diagnose, type Production, reproduce, showsTheBug } from "./diagnose.ts";
import { fix, reprove } from "./fix.ts";
import type { Controls, Job } from "./job.ts";
import type { Order, Result } from "./orders.ts";

export type { Attempt, Order, Proven, Result, Review } from "./orders.ts";

interface Parts {
  settings: SettingsWith<"project">;
  model: Model;
  repository: Repository;
  /** Called once for each diagnosis. */
  production?: (meter: Meter) => Production;
}

/** Where code is read, written and proved. It knows nothing of Discord, GitHub or the database. */
export class Workshop {
  readonly pool: WorkerPool;
  readonly checkouts: Checkouts;
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.pool = new WorkerPool(parts.model, parts.settings);
    this.checkouts = new Checkouts(parts.repository, parts.settings);
  }

  /** Throws only when aborted. */
  async carryOut(order: Order, controls: Controls): Promise<Result> {
    const { pool, checkouts } = this;
    try {
      return await this.#work(order, { settings: this.#parts.settings, pool, checkouts, base: order.base, controls });
    } catch (error) {
      controls.signal?.throwIfAborted();
      return resultOf(error);
    }
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  async #work(order: Order, job: Job): Promise<Result> {
    job.controls.progress?.("Checking the baseline");
    await this.#parts.repository.ensure(order.base);
    const { green, runs } = await this.checkouts.baseline(order.base, job.controls.signal);
    const last = runs.at(-1);
    const detail = green || !last ? "" : `The project fails before any change.\n${runText(last, Infinity)}`;
    if (order.task === "baseline") return { type: "baseline", green, detail };
    // Rule 10.
    if (!green) return { type: "attempt", attempt: { outcome: "baseline-red", detail } };

    switch (order.task) {
      case "diagnose":
        return {
          type: "diagnosis",
          diagnosis: await diagnose(job, order.brief, order.wide, this.#parts.production?.(job.controls.meter)),
        };
      case "reproduce":
        return { type: "reproduction", reproduced: showsTheBug(await reproduce(job, order.script)) };
      case "fix":
        return { type: "attempt", attempt: await fix(job, order.fix) };
      case "reprove":
        return { type: "attempt", attempt: await reprove(job, order.attempt, order.kind, order.capLifted) };
    }
  }
}

function resultOf(error: unknown): Result {
  const detail = messageOf(error);
  if (error instanceof WorkerFailed) {
    return { type: "attempt", attempt: { outcome: "failed", detail: `The worker failed. ${detail}` } };
  }
  if (error instanceof ModelDown) {
    return { type: "interrupted", reason: error.spendLimit ? "spend-limit" : "model-down", detail };
  }
  if (error instanceof OverBudget) return { type: "interrupted", reason: error.scope, detail };
  return { type: "interrupted", reason: error instanceof SandboxUnavailable ? "no-sandbox" : "machine", detail };
}
