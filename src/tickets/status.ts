import { answerOf, type Call, onHold } from "../decisions/calls.ts";
import type { Diagnosis } from "../workshop/contract.ts";
import { after, type CallReason, type Entry, every, latest, type Member, type Ticket } from "./facts.ts";
import { foundAFault, holdersOf, type Progress, type PullRequest, progressOf, unheardNotes } from "./progress.ts";
import { isGrave, isSensitive, severityOf } from "./severity.ts";

export type NoFault = Exclude<Diagnosis["outcome"], "mechanical" | "needs-devteam">;

/** A mandate names what a worker was asked for. When it changes, earlier patches no longer answer it. */
export type Status =
  | { name: "to-diagnose"; mandate: string }
  | { name: "to-ask"; reason: CallReason; about: Entry }
  | { name: "to-fix"; mandate: string; onlyPart: string | null }
  | { name: "to-push"; attempt: Entry<"attempted">; approved: boolean; begun: boolean }
  | { name: "no-fault"; outcome: NoFault }
  | { name: "needs-decision"; call: Call }
  | { name: "needs-push-approval"; held: Entry<"push-held"> }
  | { name: "on-hold"; by: Member }
  | { name: "for-people"; why: "severity" | "sensitive" | "incident" | "label" | "decision" }
  | { name: "taken-over"; by: Member }
  | { name: "stuck"; why: "failed" | "over-budget" | "push-refused" | "too-big"; detail: string }
  | { name: "in-review" | "ci-red" | "pr-closed" | "merged"; pull: PullRequest }
  | { name: "shipped"; shipped: Entry<"shipped"> }
  | { name: "duplicate"; of: number }
  | { name: "declined"; decision: Entry<"decided"> }
  | { name: "closed"; closed: Entry<"closed"> };

/** After this many failures on one mandate, only a team member's Retry brings another. */
const triesPerMandate = 2;

export const foreignCommits = "Its branch holds someone else's commits, so I left it.";

const known = new WeakMap<readonly Entry[], Status>();

export function statusOf(ticket: Ticket): Status {
  let status = known.get(ticket.facts);
  if (!status) {
    const progress = progressOf(ticket);
    status = ending(ticket, progress) ?? stop(ticket, progress) ?? work(ticket, progress);
    known.set(ticket.facts, status);
  }
  return status;
}

export function isOpen(ticket: Ticket): boolean {
  return !["merged", "shipped", "duplicate", "declined", "closed"].includes(statusOf(ticket).name);
}

function ending(ticket: Ticket, progress: Progress): Status | undefined {
  const { round, pull, decisions } = progress;
  const link = latest(ticket.facts, "duplicate", "unlinked");
  if (link?.type === "duplicate") return { name: "duplicate", of: link.of };
  const shipped = latest(round, "shipped");
  if (shipped) return { name: "shipped", shipped };
  const closed = latest(round, "closed", "retry");
  // Merging closes the linked issue, and that must not hide the merge.
  const merged = pull?.state === "merged" && !leavesWork(ticket, progress);
  if (closed?.type === "closed" && (closed.by || !merged)) return { name: "closed", closed };
  if (merged) return { name: "merged", pull };
  const declined = decisions.find(({ option }) => option.effect === "decline");
  return declined && { name: "declined", decision: declined.fact };
}

/** The PR holds only a safe part, or was written before the team asked for a wider look. */
function leavesWork({ kind }: Ticket, { round, pull, diagnosis }: Progress): boolean {
  const widened = every(after(round, pull?.attempt?.asOf ?? 0), "noted").some(({ stance }) => stance === "wider");
  return kind === "bug" && (widened || Boolean(pull?.attempt?.partial)) && (!diagnosis || foundAFault(diagnosis));
}

/** An issue's author can close and reopen it, and that must not pass for the team's Retry. */
function retriedSince(round: Entry[], id: number): boolean {
  return every(after(round, id), "retry").some(({ by }) => by);
}

/** Everything that keeps the bot's hands off. */
function stop(ticket: Ticket, { round, openCalls, decisions, calls, pull }: Progress): Status | undefined {
  const taken = latest(round, "taken-over");
  if (taken && !retriedSince(round, taken.id)) return { name: "taken-over", by: taken.by };
  const [holder] = holdersOf(round);
  if (holder) return { name: "on-hold", by: holder };

  const call = openCalls.find((open) => open.asked.reason !== "design");
  if (call) return { name: "needs-decision", call };
  if (ticket.kind === "feature" && !calls.some(({ asked }) => asked.reason === "feature")) {
    return { name: "to-ask", reason: "feature", about: ticket.facts[0] as Entry };
  }

  if (isSensitive(ticket)) return { name: "for-people", why: "sensitive" };
  if (isGrave(severityOf(ticket, decisions))) return { name: "for-people", why: "severity" };
  const incident = latest(round, "incident");
  if (incident && !retriedSince(round, incident.id)) return { name: "for-people", why: "incident" };
  if (latest(ticket.facts, "labelled")?.stop) return { name: "for-people", why: "label" };
  if (decisions.some(({ option }) => option.effect === "hand-over")) return { name: "for-people", why: "decision" };
  return pull?.state === "closed" ? { name: "pr-closed", pull } : undefined;
}

function work(ticket: Ticket, progress: Progress): Status {
  const { round, diagnosis, calls, openCalls } = progress;
  if (ticket.kind === "feature") return fixing(ticket, progress, null);
  if (!diagnosis) {
    const mandate = `diagnose:${latest(ticket.facts, "diagnosed", "retry", "still-broken")?.id ?? 0}`;
    return givenUp(attemptsAt(round, mandate)) ?? { name: "to-diagnose", mandate };
  }
  const { outcome, safePart } = diagnosis.diagnosis;
  if (!foundAFault(diagnosis)) return { name: "no-fault", outcome: outcome as NoFault };
  if (outcome === "needs-devteam" && !calls.some(({ asked }) => asked.about === diagnosis.id)) {
    return { name: "to-ask", reason: "design", about: diagnosis };
  }

  const [call] = openCalls;
  if (!call) return fixing(ticket, progress, null);
  const contested = openCalls.some((open) => open.reopened || open.questions.some(onHold));
  const part = safePart && !contested ? fixing(ticket, progress, safePart) : undefined;
  // An objection stops the safe part too, but the vote that is open may well answer it.
  const objected = part?.name === "to-ask" && part.reason === "objection";
  const underWay =
    part && !objected && ["to-fix", "to-push", "to-ask", "needs-push-approval", "ci-red"].includes(part.name);
  return underWay ? part : { name: "needs-decision", call };
}

function fixing(ticket: Ticket, progress: Progress, onlyPart: string | null): Status {
  const { round, diagnosis, pull } = progress;
  const objection = unheardNotes(progress, 0).findLast(({ stance }) => stance === "objection");
  if (objection) return { name: "to-ask", reason: "objection", about: objection };
  // Rule 10: review comments alone do not restart a PR whose CI is red.
  if (pull?.state === "open" && pull.seen?.ci === "red" && !retriedSince(round, pull.opened.id)) {
    return { name: "ci-red", pull };
  }
  const mandate = mandateOf(ticket, progress, onlyPart);
  const attempts = attemptsAt(round, mandate);
  const last = attempts.at(-1);
  if (last?.outcome === "proven" && !replaced(progress, last)) return delivery(progress, last);
  if (last?.outcome === "over-cap" || last?.outcome === "review-blocked") {
    // Rule 15. A patch reaches the reviewers only after its test has shown the fault.
    const askable = ticket.kind === "feature" || diagnosis?.diagnosis.reproduced || last.outcome === "review-blocked";
    const asked = progress.calls.some((call) => call.asked.about === last.id);
    if (askable && !asked) return { name: "to-ask", reason: last.outcome, about: last };
    return { name: "stuck", why: last.outcome === "over-cap" ? "too-big" : "failed", detail: last.detail };
  }
  // Rule 2 would refuse the push, so no worker is paid to write it.
  const head = pull?.state === "open" && pull.seen?.head;
  if (head && !every(round, "pushing").some(({ commit }) => commit === head))
    return { name: "stuck", why: "push-refused", detail: foreignCommits };
  return givenUp(attempts) ?? { name: "to-fix", mandate, onlyPart };
}

function delivery(progress: Progress, attempt: Entry<"attempted">): Status {
  const { round, pull } = progress;
  if (pull?.opened.job === attempt.job) return { name: pull.state === "merged" ? "merged" : "in-review", pull };
  const steps = every(round, "push-held", "push-approved", "pushing", "push-refused").filter(
    (f) => f.job === attempt.job,
  );
  const refused = latest(steps, "push-refused");
  if (refused) return { name: "stuck", why: "push-refused", detail: refused.detail };
  // Rule 15: whatever the team said that the worker did not see stops the push.
  const unseen = unheardNotes(progress, attempt.asOf).at(-1);
  if (unseen) return { name: "to-ask", reason: "objection", about: unseen };
  const held = latest(steps, "push-held");
  const approved = Boolean(latest(steps, "push-approved"));
  if (held && !approved) return { name: "needs-push-approval", held };
  return { name: "to-push", attempt, approved, begun: Boolean(latest(steps, "pushing")) };
}

function mandateOf(ticket: Ticket, { diagnosis, decisions }: Progress, onlyPart: string | null): string {
  const answers = decisions
    .filter(
      ({ option, call }) => ["build", "lift-cap"].includes(option.effect) && !(onlyPart && call.reason === "design"),
    )
    .map(({ fact }) => answerOf(fact));
  const nudge = latest(ticket.facts, "retry", "feedback", "still-broken");
  return [onlyPart ? "part" : "fix", diagnosis?.id ?? 0, nudge?.id ?? 0, ...answers].join(":");
}

/** The team went back to an earlier answer, after the PR had moved on to another. */
function replaced({ round, pull }: Progress, { job }: Entry<"attempted">): boolean {
  return pull?.opened.job !== job && every(round, "pr-opened").some((opened) => opened.job === job);
}

function attemptsAt(round: Entry[], mandate: string): Entry<"attempted">[] {
  return every(round, "attempted").filter((attempt) => attempt.mandate === mandate);
}

function givenUp(attempts: Entry<"attempted">[]): Status | undefined {
  const last = attempts.at(-1);
  if (last?.outcome === "over-budget") return { name: "stuck", why: "over-budget", detail: last.detail };
  const failures = attempts.filter((attempt) => attempt.outcome === "failed");
  return last && failures.length >= triesPerMandate ? { name: "stuck", why: "failed", detail: last.detail } : undefined;
}
