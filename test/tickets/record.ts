import { callsOf } from "../../src/decisions/calls.ts";
import { callAbout } from "../../src/decisions/questions.ts";
import { recount } from "../../src/decisions/recount.ts";
import type { Team } from "../../src/decisions/tally.ts";
import { type Choice, type Entry, type Fact, lastFactId, type Ticket } from "../../src/tickets/facts.ts";
import { statusOf } from "../../src/tickets/status.ts";
import type { Diagnosis, Kind, Severity } from "../../src/workshop/contract.ts";

/** Tickets built in memory, for the pure rules. A fact's time, in milliseconds, is its id. */

export const member = (id: string) => ({ id, handle: id });
export const pair: Team = { members: ["ana", "ben"], quorum: 2 };

export function add(ticket: Ticket, fact: Fact) {
  const id = lastFactId(ticket) + 1;
  ticket.facts = [...ticket.facts, { ...fact, id, key: String(id), at: new Date(id) } as Entry];
  return id;
}

export function reported(kind: Kind = "bug", severity: Severity = "P2", id = 1): Ticket {
  const ticket = { id, kind, threadId: String(id), nth: 1, reporterId: "player", createdAt: new Date(0), facts: [] };
  add(ticket, {
    type: "reported",
    postId: "1",
    area: "",
    summary: "",
    impact: "",
    severity,
    sensitive: false,
    regressionOf: null,
  });
  return ticket;
}

const options = ["A", "B", "C"].map((label) => ({ label, impact: "" }));
export const twoQuestions: Partial<Diagnosis> = {
  outcome: "needs-devteam",
  questions: ["Who?", "When?"].map((text) => ({ text, options })),
};

/** Takes the ticket's next step as a run would, and says whether there was one. */
export function step(
  ticket: Ticket,
  o: { found?: Partial<Diagnosis>; outcome?: Entry<"attempted">["outcome"]; files?: string[] } = {},
) {
  const status = statusOf(ticket);
  const asOf = lastFactId(ticket);
  const common = { base: "base", asOf, runId: "run" };
  if (status.name === "to-diagnose") {
    const diagnosis: Diagnosis = {
      outcome: "mechanical",
      severity: "P3",
      sensitive: false,
      finding: "",
      evidence: "",
      failures: [],
      safePart: null,
      questions: [],
      playerReply: null,
      reproduced: true,
      reproduction: "false",
      ...o.found,
    };
    add(ticket, { type: "diagnosed", diagnosis, ...common });
  } else if (status.name === "to-ask") add(ticket, callAbout(ticket, status.reason, status.about));
  else if (status.name === "to-fix") {
    const { outcome = "proven", files = [] } = o;
    const work = { mandate: status.mandate, partial: status.onlyPart !== null, reproved: false };
    add(ticket, { type: "attempted", outcome, detail: "", job: `job-${asOf}`, files, ...work, ...common });
  } else if (status.name === "to-push") {
    const { job } = status.attempt;
    add(ticket, { type: "pushing", job, commit: "ours" });
    add(ticket, { type: "pr-opened", job, number: ticket.id, url: "", unsafe: false });
  } else return false;
  return true;
}

export function settle(ticket: Ticket, team: Team) {
  for (const { fact } of recount(ticket, team)) add(ticket, fact);
}

/** `nth` counts through all of the ticket's questions, and wraps; -1 is the newest. */
export function questionAt(ticket: Ticket, nth: number) {
  const questions = callsOf(ticket).flatMap((call) => call.questions);
  return questions.at(nth < 0 ? nth : nth % questions.length);
}

export function vote(ticket: Ticket, who: string[], choice: Choice, nth = -1, team = pair) {
  const question = questionAt(ticket, nth);
  if (!question) return;
  for (const id of who) {
    add(ticket, { type: "voted", ballot: question.ballot, choice, by: member(id), link: "" });
    settle(ticket, team);
  }
}

export function note(ticket: Ticket, by: string, stance: Entry<"noted">["stance"], saidAt = lastFactId(ticket) + 1) {
  return add(ticket, { type: "noted", noteId: String(saidAt), stance, text: "", by: member(by), link: "", saidAt });
}

export function seen(ticket: Ticket, given: Partial<Extract<Fact, { type: "pr-seen" }>>) {
  add(ticket, {
    type: "pr-seen",
    number: ticket.id,
    state: "open",
    ci: "none",
    conflict: false,
    head: "ours",
    mergeCommit: null,
    ...given,
  });
}
