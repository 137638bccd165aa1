import { QueueClosed } from "../jobs/queue.ts";
import { ModelDown } from "../model/errors.ts";
import { OverBudget } from "../model/meter.ts";
import { Alarm } from "../platform/alarm.ts";
import { messageOf } from "../platform/user-error.ts";
import { pausedBy } from "../studio/pause.ts";
import type { Studio } from "../studio/studio.ts";
import { lastFactId, type Ticket } from "../tickets/facts.ts";
import { type Action, failuresInARow, failuresThatHalt, plan, type Step, stillWanted } from "../tickets/plan.ts";
import type { Run } from "./runs.ts";
import { type Aftermath, overBudget, perform } from "./steps.ts";

export interface Scope {
  only?: (ticket: Ticket) => boolean;
  workers?: number;
}

/** Why a ticket got no further in this run, by ticket id. */
export type Snags = Map<number, string>;

const triesAfterAnError = 2;

/** Rule 10. */
export async function haltAfterFailures({ ledger }: Studio, run: Run): Promise<void> {
  if (failuresInARow(ledger.all(), run.id) >= failuresThatHalt) await run.end("halted", "Three fixes in a row failed.");
}

/** Does all that needs no person, most valuable first, until nothing is left or the run ends. */
export async function dispatch(studio: Studio, run: Run, snags: Snags, scope: Scope = {}): Promise<void> {
  const { ledger, changes, settings, log } = studio;
  const busy = new Map<number, Step>();
  const inHand = new Map<Ticket, { asOf: number; stop: AbortController; ended: Promise<void> }>();
  /** Waiting out an outage until the next tick. */
  const resting = new Set<number>();
  const errors: number[] = [];
  const alarm = new Alarm();
  let closing: unknown;

  const handle = async ({ ticket, step }: Action, signal: AbortSignal): Promise<Aftermath> => {
    try {
      return await perform(studio, run, ticket, step, signal);
    } catch (error) {
      if (error instanceof QueueClosed) closing = error;
      if (signal.aborted || closing) return "moved";
      if (error instanceof ModelDown) return "rest";
      if (error instanceof OverBudget) return await overBudget(run, error.scope, error.message);
      log.warn({ err: error, ticket: ticket.id, step: step.name }, "a step broke");
      errors.push(ticket.id);
      return errors.filter((id) => id === ticket.id).length < triesAfterAnError ? "moved" : { snag: messageOf(error) };
    }
  };
  const begin = (action: Action): void => {
    const { ticket } = action;
    const stop = new AbortController();
    const ended = handle(action, AbortSignal.any([run.signal, stop.signal]))
      .catch((error: unknown): Aftermath => ({ snag: messageOf(error) }))
      .then((aftermath) => {
        if (aftermath === "rest") resting.add(ticket.id);
        else if (aftermath !== "moved") snags.set(ticket.id, aftermath.snag);
        busy.delete(ticket.id);
        inHand.delete(ticket);
        alarm.ring();
      });
    busy.set(ticket.id, action.step);
    inHand.set(ticket, { asOf: lastFactId(ticket), stop, ended });
  };
  const tick = (): void => {
    resting.clear();
    alarm.ring();
  };

  // Other machines' runners take jobs too, so with a shared store only the draft limit bounds what is handed out.
  const workers =
    scope.workers ?? (studio.embedded ? settings.workers : Math.max(settings.workers, settings.limits.openDrafts));
  const skip = (ticket: Ticket): boolean =>
    snags.has(ticket.id) || resting.has(ticket.id) || scope.only?.(ticket) === false;
  changes.on("ticket", alarm.ring).on("state", alarm.ring).on("tick", tick);
  run.signal.addEventListener("abort", alarm.ring);
  try {
    for (;;) {
      if (closing) throw closing;
      await haltAfterFailures(studio, run);
      await run.checkpoint();
      const tickets = ledger.all();
      for (const [ticket, { asOf, stop }] of inHand) if (!stillWanted(ticket, asOf)) stop.abort();
      const actions = plan(tickets, { runId: run.id, busy, skip, workers, openDrafts: settings.limits.openDrafts });
      // The third failure may have come in during the checkpoint, and then nothing is planned.
      if (actions.length + busy.size + resting.size === 0) return await haltAfterFailures(studio, run);
      if (!pausedBy(studio)) actions.forEach(begin);
      await alarm.sleep(60_000);
    }
  } finally {
    changes.off("ticket", alarm.ring).off("state", alarm.ring).off("tick", tick);
    run.signal.removeEventListener("abort", alarm.ring);
    await Promise.all([...inHand.values()].map(({ ended }) => ended));
  }
}
