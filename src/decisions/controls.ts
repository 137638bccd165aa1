import { UserError } from "../platform/user-error.ts";
import { currentRound, type Fact, lastFactId, type Member, type Ticket } from "../tickets/facts.ts";
import type { Ledger } from "../tickets/ledger.ts";
import { labelOf } from "../tickets/names.ts";
import { holdersOf, progressOf } from "../tickets/progress.ts";
import { isGrave, severityOf } from "../tickets/severity.ts";
import { isOpen, type Status, statusOf } from "../tickets/status.ts";
import type { Severity } from "../workshop/contract.ts";
import { capLifted } from "./calls.ts";
import { capCall, severityCall } from "./questions.ts";

/** What one team member can do to a ticket. Each gives the fact to record and the answer, or refuses with the reason. */
export type Control = (ticket: Ticket, by: Member) => [Fact, string];

export function applyControl(ledger: Ledger, ticket: Ticket, by: Member, control: Control): Promise<string> {
  return ledger.amend(ticket, async (write) => {
    const [fact, answer] = control(ticket, by);
    await write(`control:${lastFactId(ticket)}`, fact);
    return `${labelOf(ticket)}: ${answer}`;
  });
}

function needOpen(ticket: Ticket): void {
  if (!isOpen(ticket)) throw new UserError(`${labelOf(ticket)} is not open. \`/bugbot ticket\` says how it ended.`);
}

export function canRetry(status: Status): boolean {
  if (status.name === "closed") return status.closed.by !== null;
  if (status.name === "for-people") return status.why === "incident";
  return ["stuck", "ci-red", "in-review", "no-fault", "taken-over", "needs-push-approval"].includes(status.name);
}

export function retry(ticket: Ticket, by: Member): [Fact, string] {
  const status = statusOf(ticket);
  if (status.name === "pr-closed") {
    throw new UserError(
      status.pull.reverted
        ? "A person reverted my fix, so I will not write it again. Take the ticket over, or close it."
        : "A person closed its PR, and I never open one again. Reopen the PR on GitHub first.",
    );
  }
  if (!canRetry(status))
    throw new UserError(`There is nothing to retry on ${labelOf(ticket)}. \`/bugbot ticket\` says where it stands.`);
  const spent = status.name === "stuck" && status.why === "over-budget";
  const caveat = spent ? " Its budget is for life, so first raise `limits.ticketDollars` and restart me." : "";
  return [{ type: "retry", by }, `I will try again in the next run.${caveat}`];
}

export function takeOver(ticket: Ticket, by: Member): [Fact, string] {
  needOpen(ticket);
  return [{ type: "taken-over", by }, "It is yours. I will leave it alone until someone presses Retry."];
}

/** Not a toggle, so that a double click cannot lift it. */
export function hold(ticket: Ticket, by: Member): [Fact, string] {
  needOpen(ticket);
  if (holds(ticket, by)) throw new UserError(`You hold ${labelOf(ticket)} already. \`/bugbot lift-hold\` lifts it.`);
  return [
    { type: "held", on: true, by },
    "On hold. I will push nothing, and any patch is kept. `/bugbot lift-hold` lifts it.",
  ];
}

export function liftHold(ticket: Ticket, by: Member): [Fact, string] {
  if (!holds(ticket, by))
    throw new UserError(
      `You have no hold on ${labelOf(ticket)}. Only whoever set one can lift it. To lift a Hold vote, vote again.`,
    );
  return [{ type: "held", on: false, by }, "Your hold is lifted."];
}

function holds(ticket: Ticket, member: Member): boolean {
  return holdersOf(currentRound(ticket)).some(({ id }) => id === member.id);
}

export function unlink(ticket: Ticket, by: Member): [Fact, string] {
  if (statusOf(ticket).name !== "duplicate") throw new UserError(`${labelOf(ticket)} is not linked as a duplicate.`);
  return [{ type: "unlinked", by }, "It is its own ticket again."];
}

export function liftCap(ticket: Ticket, by: Member): [Fact, string] {
  needOpen(ticket);
  needNoCall(ticket);
  if (statusOf(ticket).name === "for-people")
    throw new UserError(`${labelOf(ticket)} is left for a person, so no cap of mine applies to it.`);
  if (capLifted(ticket)) throw new UserError(`The cap is lifted for ${labelOf(ticket)} already.`);
  return [capCall(by.handle), "That is a decision, so I opened a vote. Cast yours there."];
}

export function close(reason: string): Control {
  return (ticket, by) => {
    needOpen(ticket);
    if (!reason.trim()) throw new UserError("Give a reason, so that the record shows why it was closed.");
    return [{ type: "closed", reason, by }, "Closed. The reason stays with the team."];
  };
}

/** Rule 9: lowering a P0 or P1 hands it to the bot, so one voice is not enough. */
export function setSeverity(severity: Severity): Control {
  return (ticket, by) => {
    needOpen(ticket);
    const now = severityOf(ticket, progressOf(ticket).decisions);
    if (!isGrave(now) || severity <= now) return [{ type: "severity", severity, by }, `It is now ${severity}.`];
    needNoCall(ticket);
    return [
      severityCall(by.handle, now, severity),
      `Lowering a ${now} is a decision, so I opened a vote. Cast yours there.`,
    ];
  };
}

function needNoCall(ticket: Ticket): void {
  if (progressOf(ticket).openCalls.some(({ asked }) => ["severity", "cap", "over-cap"].includes(asked.reason))) {
    throw new UserError(`${labelOf(ticket)} already has such a vote open. Settle that one first.`);
  }
}
