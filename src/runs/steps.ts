import { capLifted } from "../decisions/calls.ts";
import { matchNotes } from "../decisions/look-again.ts";
import { callAbout } from "../decisions/questions.ts";
import { deliver } from "../delivery/deliver.ts";
import { provenAttempt } from "../delivery/kept-patch.ts";
import { stepStands, whyNotLive } from "../delivery/live-ticket.ts";
import type { OverBudget } from "../model/meter.ts";
import { clip } from "../platform/text.ts";
import { storedMeter } from "../spend/meter.ts";
import { noteOutage, noteRecovery } from "../studio/pause.ts";
import type { Studio } from "../studio/studio.ts";
import { type Entry, type Fact, lastFactId, type Ticket } from "../tickets/facts.ts";
import type { Step } from "../tickets/plan.ts";
import { progressOf } from "../tickets/progress.ts";
import type { Order, Result } from "../workshop/workshop.ts";
import { briefFor, fixOrderFor, wantsWideDiagnosis } from "./briefs.ts";
import type { Run } from "./runs.ts";

/** `moved`: plan again. `rest`: try again at the next tick. A snag sets the ticket aside for this run. */
export type Aftermath = "moved" | "rest" | { snag: string };

interface Task {
  studio: Studio;
  run: Run;
  ticket: Ticket;
  signal: AbortSignal;
  base: string;
}

/** Takes one ticket one step further. */
export async function perform(
  studio: Studio,
  run: Run,
  ticket: Ticket,
  step: Step,
  signal: AbortSignal,
): Promise<Aftermath> {
  const { settings, db, repository } = studio;
  const { commit: base } = await repository.fetchHead(settings.github.branch);
  const task: Task = { studio, run, ticket, signal, base };
  const meter = storedMeter(db, settings.limits, { ticketId: ticket.id, runId: run.id });
  if (step.name === "to-push") {
    const { attempt, approved, begun } = step;
    // Once is enough for one run: on a busy repository the base moves again during every proof.
    const current = attempt.base === base || (attempt.reproved && attempt.runId === run.id);
    if (!current && !approved && !begun) return reprove(task, attempt);
    const snag = await deliver(studio, ticket, step, { meter, signal, runId: run.id });
    return snag ? { snag } : "moved";
  }

  const snag = await whyNotLive(studio, ticket, run.id);
  if (snag) return { snag };
  if (step.name === "to-ask") return ask(task, step);
  await matchNotes(studio, ticket, storedMeter(db, settings.limits, { runId: run.id }));
  if (!stepStands(ticket, step)) return "moved";
  const { diagnosis } = progressOf(ticket);
  if (step.name === "to-fix" && diagnosis?.diagnosis.reproduction && diagnosis.base !== base) {
    const gone = await reproduceAgain(task, diagnosis);
    if (gone || !stepStands(ticket, step)) return gone ?? "moved";
  }
  const asOf = lastFactId(ticket);
  const order: Order =
    step.name === "to-fix"
      ? { task: "fix", base, fix: await fixOrderFor(studio, ticket, step.onlyPart, meter) }
      : { task: "diagnose", base, brief: await briefFor(studio, ticket), wide: wantsWideDiagnosis(ticket) };
  return work(task, order, {
    mandate: step.mandate,
    asOf,
    partial: step.name === "to-fix" && step.onlyPart !== null,
    reproved: false,
  });
}

/** Rule 15: a stored diagnosis is not evidence, so the fault must show on today's code before anyone is asked. */
async function ask(task: Task, step: Extract<Step, { name: "to-ask" }>): Promise<Aftermath> {
  const { studio, ticket, base, run } = task;
  const { diagnosis } = progressOf(ticket);
  // A blocked patch was proved first, so its test is a reproduction too.
  const shownBy = step.reason === "review-blocked" && step.about.type === "attempted" ? step.about : diagnosis;
  const fresh = shownBy?.base === base && shownBy.runId === run.id;
  // An objection stops the work whether or not there is a script to try.
  if (diagnosis && !fresh && (step.reason !== "objection" || diagnosis.diagnosis.reproduction)) {
    const gone = await reproduceAgain(task, diagnosis);
    if (gone) return gone;
  }
  await studio.ledger.amend(ticket, async (write) => {
    if (stepStands(ticket, step)) await write(`asked:${step.about.id}`, callAbout(ticket, step.reason, step.about));
  });
  return "moved";
}

/** Runs the diagnosis's script on today's code, which costs no model call. Gives nothing if the fault still shows. */
async function reproduceAgain(task: Task, { id, diagnosis }: Entry<"diagnosed">): Promise<Aftermath | undefined> {
  const { studio, ticket, base, run } = task;
  if (diagnosis.reproduction) {
    const { result } = await submit(task, { task: "reproduce", base, script: diagnosis.reproduction });
    if (result.type === "interrupted") return interrupted(task, result);
    if (result.type === "attempt" && result.attempt.outcome === "baseline-red")
      return redBaseline(run, result.attempt.detail);
    if (result.type === "reproduction" && result.reproduced) return undefined;
  }
  await studio.ledger.record(ticket, `not-reproduced:${id}`, { type: "not-reproduced", base });
  return "moved";
}

async function reprove(task: Task, { job, mandate, asOf, partial }: Entry<"attempted">): Promise<Aftermath> {
  const { studio, ticket, base } = task;
  const attempt = await provenAttempt(studio, job);
  return work(
    task,
    { task: "reprove", base, kind: ticket.kind, capLifted: capLifted(ticket), attempt },
    { mandate, asOf, partial, reproved: true },
  );
}

/** The id names the ticket's state and the base, so after a restart the same step joins the same job. */
async function submit(
  { studio, run, ticket, signal, base }: Task,
  order: Order,
): Promise<{ job: string; result: Result }> {
  const job = `${ticket.id}-${order.task}-${lastFactId(ticket)}-${base.slice(0, 12)}-${run.id}`;
  return { job, result: await studio.jobs.submit({ id: job, ticketId: ticket.id, runId: run.id, order }, signal) };
}

async function work(
  task: Task,
  order: Order,
  about: Pick<Entry<"attempted">, "mandate" | "asOf" | "partial" | "reproved">,
): Promise<Aftermath> {
  const { studio, run, ticket, base } = task;
  const { job, result } = await submit(task, order);
  const record = async (fact: Fact): Promise<Aftermath> => {
    await studio.ledger.record(ticket, `job:${job}`, fact);
    return "moved";
  };
  const attempted = { type: "attempted" as const, ...about, job, base, runId: run.id, files: [] };

  if (result.type === "interrupted") {
    return result.reason === "ticket"
      ? record({ ...attempted, outcome: "over-budget", detail: result.detail })
      : interrupted(task, result);
  }
  if (!about.reproved) await noteRecovery(studio);
  if (result.type === "diagnosis")
    return record({ type: "diagnosed", diagnosis: result.diagnosis, base, asOf: about.asOf, runId: run.id });
  if (result.type !== "attempt") throw new Error(`A ${order.task} job gave a ${result.type} result.`);

  const { attempt } = result;
  if (attempt.outcome === "proven")
    return record({
      ...attempted,
      outcome: "proven",
      detail: attempt.writeUp.title,
      files: attempt.proof.files,
      lines: attempt.proof.size.lines,
    });
  if (attempt.outcome === "baseline-red") return redBaseline(run, attempt.detail);
  return record({
    ...attempted,
    outcome: about.reproved ? "outdated" : attempt.outcome,
    detail: clip(attempt.detail, 2000),
  });
}

/** Rule 10. */
async function redBaseline(run: Run, detail: string): Promise<Aftermath> {
  await run.end("halted", `The default branch is red. ${detail}`);
  return "moved";
}

/** None of these is the fix's fault, so none counts as a failed attempt. */
async function interrupted(
  { studio, run }: Task,
  { reason, detail }: Extract<Result, { type: "interrupted" }>,
): Promise<Aftermath> {
  switch (reason) {
    case "model-down":
    case "spend-limit":
      await noteOutage(studio, { spendLimit: reason === "spend-limit", message: detail });
      return "rest";
    case "no-sandbox":
      await run.end("halted", detail);
      return "moved";
    case "machine":
      throw new Error(detail);
    default:
      return overBudget(run, reason, detail);
  }
}

export async function overBudget(run: Run, scope: OverBudget["scope"], detail: string): Promise<Aftermath> {
  if (scope === "ticket" || scope === "author") return { snag: detail };
  await run.end(scope === "deadline" ? "deadline" : "budget", detail);
  return "moved";
}
