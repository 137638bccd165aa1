import type { Snags } from "../runs/dispatch.ts";
import type { Run } from "../runs/runs.ts";
import { spent } from "../spend/meter.ts";
import type { Studio } from "../studio/studio.ts";
import { every, latest, reportOf, type Ticket } from "../tickets/facts.ts";
import { fromAnIssue, issueNumberOf, issueThread } from "../tickets/names.ts";
import { failuresInARow } from "../tickets/plan.ts";
import { progressOf } from "../tickets/progress.ts";
import { isGrave, isSensitive, severityOf } from "../tickets/severity.ts";
import { type Status, statusOf } from "../tickets/status.ts";
import { type Found, findingsOf } from "./findings.ts";
import type { Heartbeat, Journal } from "./journal.ts";

/** One bug that the run found or worked on. */
export interface Item {
  title: string;
  found?: Found;
  issue?: number;
  pull?: { number: number; url: string; unsafe: boolean; at: Date };
  /** Rule 9 keeps its details off GitHub. */
  withheld: boolean;
  failure?: string;
  /** Why it was set aside. It may quote an error, so it is for the team only. */
  snag?: string;
  next: string;
}

/** All that the run's notes and digests are written from. */
export interface Account {
  run: Run["row"];
  journal: Journal;
  /** Risky drafts first, then what needs a person. */
  items: Item[];
  totals: Heartbeat;
}

export async function accountOf(studio: Studio, run: Run, journal: Journal, snags: Snags): Promise<Account> {
  const { db, ledger } = studio;
  const found = await findingsOf(db, run.id);
  const ticketOf = ({ issue }: Found): Ticket | undefined =>
    issue ? ledger.inThread(issueThread(issue.number))[0] : undefined;
  const ours = new Set(found.map(ticketOf));
  const worked = (ticket: Ticket): boolean =>
    snags.has(ticket.id) ||
    every(ticket.facts, "reported", "diagnosed", "attempted", "pr-opened").some(({ at }) => at >= run.row.startedAt);
  const aboutTicket = (ticket: Ticket): Item => {
    const opened = latest(ticket.facts, "pr-opened");
    const attempt = latest(ticket.facts, "attempted");
    const status = statusOf(ticket);
    return {
      title: reportOf(ticket).summary,
      issue: issueNumberOf(ticket.threadId),
      pull: opened && opened.at >= run.row.startedAt ? opened : undefined,
      withheld: [ticket, ledger.original(ticket)].some(keptPrivate),
      failure: "detail" in status ? status.detail : attempt?.outcome === "proven" ? undefined : attempt?.detail,
      snag: snags.get(ticket.id),
      next: nextSteps[status.name] ?? "The next run carries on.",
    };
  };
  const aboutFinding = (one: Found): Item => {
    const ticket = ticketOf(one);
    const { rating, issue, finding } = one;
    const next = rating?.forPeople ? forPeople : issue ? "The next run takes it up." : "The next autopilot files it.";
    const item = ticket ? aboutTicket(ticket) : { issue: issue?.number, withheld: false, next };
    return { ...item, title: finding.title, found: one, withheld: item.withheld || (rating?.forPeople ?? true) };
  };
  const others = ledger.all().filter((ticket) => fromAnIssue(ticket) && !ours.has(ticket) && worked(ticket));
  const rank = ({ pull, withheld }: Item): number => (pull?.unsafe ? 0 : withheld ? 1 : pull ? 2 : 3);
  const items = [...found.map(aboutFinding), ...others.map(aboutTicket)].sort((a, b) => rank(a) - rank(b));
  const totals: Heartbeat = {
    at: new Date().toISOString(),
    bugs: found.length,
    issues: found.filter(({ issue }) => issue).length,
    pulls: items.filter(({ pull }) => pull).length,
    failuresInARow: failuresInARow(ledger.all(), run.id),
    spent: await spent(db, { runId: run.id }),
  };
  return { run: run.row, journal, items, totals };
}

function keptPrivate(ticket: Ticket): boolean {
  return (
    isSensitive(ticket) ||
    isGrave(severityOf(ticket, progressOf(ticket).decisions)) ||
    latest(ticket.facts, "labelled")?.stop === "human-review-required"
  );
}

const forPeople = "A person must take it.";
const nextSteps: Partial<Record<Status["name"], string>> = {
  "in-review": "Review the draft.",
  "ci-red": "CI is red. Mend the draft, or ask for a retry.",
  "for-people": forPeople,
  "needs-decision": "The team must decide, in the bot's channel.",
  "needs-push-approval": "CI holds secrets. Approve the push in the bot's channel.",
  "no-fault": "The code showed no fault. Check it, or close the issue.",
  stuck: "Fix it by hand, or ask for a retry.",
  "on-hold": "Lift the hold when you are ready.",
  "taken-over": "None: a person has it.",
  duplicate: "None: another ticket covers it.",
  "pr-closed": "None: its draft was closed.",
  merged: "None: it is merged.",
  shipped: "None: it has shipped.",
  declined: "None: the team declined it.",
  closed: "None: it is closed.",
};
