import { after, every, latest, ownFacts, type Ticket } from "./facts.ts";
import { onDiscord } from "./names.ts";
import { progressOf } from "./progress.ts";
import { severityOf } from "./severity.ts";
import { isOpen, type Status, statusOf } from "./status.ts";

export type Step = Extract<Status, { name: "to-diagnose" | "to-ask" | "to-fix" | "to-push" }>;

export interface Action {
  ticket: Ticket;
  step: Step;
}

export interface Room {
  runId: string;
  /** What is being done now, by ticket. */
  busy: ReadonlyMap<number, Step>;
  /** Tickets that this run must leave alone. */
  skip(ticket: Ticket): boolean;
  workers: number;
  openDrafts: number;
}

/** Rule 10. */
export const failuresThatHalt = 3;
/** One player's requests cannot bury the private channel; the rest wait until these are decided. */
const featureCallsPerPlayer = 3;
const firstTurnsPerPlayer = 3;

export function playersOf(ticket: Ticket): Set<string> {
  const others = every(ownFacts(ticket), "added");
  return new Set([ticket.reporterId, ...others.map((fact) => fact.playerId)]);
}

/** Most valuable first: severity, players affected, age. */
export function byValue(tickets: Ticket[]): Ticket[] {
  return tickets
    .map((ticket) => ({
      ticket,
      severity: severityOf(ticket, progressOf(ticket).decisions),
      players: playersOf(ticket).size,
    }))
    .sort((a, b) => a.severity.localeCompare(b.severity) || b.players - a.players || a.ticket.id - b.ticket.id)
    .map(({ ticket }) => ticket);
}

/** Derived from the record, so a crash does not reset it. */
export function failuresInARow(tickets: Ticket[], runId: string): number {
  const verdicts = tickets
    .flatMap((ticket) => every(ticket.facts, "attempted"))
    .filter(
      (fact) => fact.runId === runId && !fact.reproved && ["proven", "failed", "review-blocked"].includes(fact.outcome),
    )
    .sort((a, b) => a.id - b.id);
  return verdicts.length - 1 - verdicts.findLastIndex((fact) => fact.outcome === "proven");
}

export function hasOpenDraft(ticket: Ticket): boolean {
  return latest(ticket.facts, "pr-opened") !== undefined && progressOf(ticket).pull?.state === "open";
}

/** The other ticket whose open PR changes one of the same files. */
export function overlapping(tickets: Ticket[], ticket: Ticket, files: string[]): Ticket | undefined {
  if (hasOpenDraft(ticket)) return undefined;
  const touches = (other: Ticket): boolean =>
    progressOf(other).pull?.attempt?.files.some((file) => files.includes(file)) ?? false;
  return tickets.find((other) => hasOpenDraft(other) && touches(other));
}

/** What to start now. */
export function plan(tickets: Ticket[], room: Room): Action[] {
  const failures = failuresInARow(tickets, room.runId);
  if (failures >= failuresThatHalt) return [];
  const working = [...room.busy.values()].filter(needsWorker).length;
  // Once fixes start failing, never have more in hand than could fail before the halt.
  let workers = Math.min(room.workers, failures > 0 ? failuresThatHalt - failures : Infinity) - working;
  const drafting = (ticket: Ticket): boolean => ["to-fix", "to-push"].includes(room.busy.get(ticket.id)?.name ?? "");
  let drafts = room.openDrafts - tickets.filter((ticket) => hasOpenDraft(ticket) || drafting(ticket)).length;
  const featureCalls = tickets
    .filter(
      (ticket) => ticket.kind === "feature" && (statusOf(ticket).name === "needs-decision" || room.busy.has(ticket.id)),
    )
    .map((ticket) => ticket.reporterId);

  const actions: Action[] = [];
  const ready = tickets.filter(
    (ticket) => statusOf(ticket).name.startsWith("to-") && !room.busy.has(ticket.id) && !room.skip(ticket),
  );
  // A patch that is paid for takes a draft's place before another is written for it.
  const written = (ticket: Ticket): number => Number(statusOf(ticket).name === "to-push");
  for (const ticket of fairly(byValue(ready), tickets, room).sort((a, b) => written(b) - written(a))) {
    const step = statusOf(ticket) as Step;
    if (needsWorker(step) && (workers <= 0 || failedThisRun(ticket, step.mandate, room.runId))) continue;
    if (step.name === "to-push" && overlapping(tickets, ticket, step.attempt.files)) continue;
    if ((step.name === "to-fix" || step.name === "to-push") && !hasOpenDraft(ticket) && drafts-- <= 0) continue;
    if (step.name === "to-ask" && step.reason === "feature") {
      if (featureCalls.filter((id) => id === ticket.reporterId).length >= featureCallsPerPlayer) continue;
      featureCalls.push(ticket.reporterId);
    }
    if (needsWorker(step)) workers--;
    actions.push({ ticket, step });
  }
  return actions;
}

/** A diagnosis costs the run, not the reporter, so one player's pile of reports goes behind everyone else's. */
function fairly(ranked: Ticket[], all: Ticket[], { runId, busy }: Room): Ticket[] {
  const turns = new Map<string, number>();
  const turnOf = ({ reporterId }: Ticket): number => {
    turns.set(reporterId, (turns.get(reporterId) ?? 0) + 1);
    return turns.get(reporterId) ?? 0;
  };
  for (const ticket of all) {
    if (busy.has(ticket.id) || latest(ticket.facts, "diagnosed")?.runId === runId) turnOf(ticket);
  }
  const alone = (ticket: Ticket): boolean =>
    statusOf(ticket).name === "to-diagnose" && onDiscord(ticket.threadId) && playersOf(ticket).size === 1;
  const behind = new Set(ranked.filter((ticket) => alone(ticket) && turnOf(ticket) > firstTurnsPerPlayer));
  return [...ranked.filter((ticket) => !behind.has(ticket)), ...behind];
}

/** Work in flight ends when it is no longer wanted. A hold lets it finish, so that the patch is kept. */
export function stillWanted(ticket: Ticket, asOf: number): boolean {
  const changedMind = after(ticket.facts, asOf).some(
    (fact) => (fact.type === "undecided" && !fact.onHold) || (fact.type === "noted" && fact.stance === "wider"),
  );
  return !changedMind && isOpen(ticket) && !["taken-over", "for-people", "pr-closed"].includes(statusOf(ticket).name);
}

function needsWorker(step: Step): step is Extract<Step, { mandate: string }> {
  return "mandate" in step;
}

function failedThisRun(ticket: Ticket, mandate: string, runId: string): boolean {
  const last = latest(ticket.facts, "attempted");
  return last?.outcome === "failed" && last.mandate === mandate && last.runId === runId;
}
