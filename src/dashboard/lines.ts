import { type APIButtonComponent, ButtonStyle } from "discord.js";
import { standingVotes, type Team } from "../decisions/tally.ts";
import { button, linkButton } from "../discord/components.ts";
import { literal } from "../discord/escape.ts";
import { count, oneLine } from "../platform/text.ts";
import { latest, reportOf, type Ticket } from "../tickets/facts.ts";
import { fromAnIssue, labelOf } from "../tickets/names.ts";
import { overlapping, playersOf } from "../tickets/plan.ts";
import { type PullRequest, progressOf } from "../tickets/progress.ts";
import { severityOf } from "../tickets/severity.ts";
import { type NoFault, type Status, statusOf } from "../tickets/status.ts";

export type Light = "🔴" | "🟡" | "🟢";

export interface Scene {
  team: Team;
  /** Those with an open PR, whose files can hold another fix back. */
  drafts: Ticket[];
  openDrafts: number;
  running: "run" | "autopilot" | undefined;
}

const pathLike =
  /(?:[\w.-]+\/)*[\w-]+\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|cs|cpp|cc|[ch]|php|lua|gd|swift|sql)\b(?::\d+)*|\blines? \d+/g;

/** A model's words as the team should see them: literal, on one line, with no paths or line numbers (rule 25). */
export function plain(text: string, limit: number): string {
  return literal(oneLine(oneLine(text, limit * 2).replace(pathLike, "the code"), limit));
}

export function headline(ticket: Ticket): string {
  const players = playersOf(ticket).size;
  const summary = plain(reportOf(ticket).summary.replace(/[.!]+$/, ""), 90);
  return `${labelOf(ticket)} ${summary}${players > 1 ? ` (${players} players)` : ""}.`;
}

export function lightOf(status: Status): Light {
  switch (status.name) {
    case "needs-decision":
    case "needs-push-approval":
    case "for-people":
    case "stuck":
    case "ci-red":
    case "pr-closed":
      return "🔴";
    case "in-review":
      return status.pull.seen?.conflict ? "🔴" : "🟡";
    case "no-fault":
      return status.outcome === "needs-info" ? "🟡" : "🟢";
    case "shipped":
    case "declined":
    case "closed":
    case "duplicate":
      return "🟢";
    default:
      return "🟡";
  }
}

const noFault: Record<NoFault, string> = {
  "needs-info": "I asked the player for more.",
  "cannot-reproduce": "I could not reproduce it.",
  "already-fixed": "It is gone from today's code.",
  "works-as-intended": "It works as intended.",
};

/** Where a ticket stands, in a product manager's words. */
export function standing(ticket: Ticket, { team, drafts, openDrafts, running }: Scene): string {
  const status = statusOf(ticket);
  // Autopilot works only on issues.
  const next = running === "run" || (running && fromAnIssue(ticket)) ? "in this run" : "in the next run";
  const regression = reportOf(ticket).regressionOf;
  switch (status.name) {
    case "to-diagnose":
      if (latest(ticket.facts, "still-broken")) return `A player says it is still broken. I will look ${next}.`;
      return `${regression ? `Possible regression of B-${regression}` : "New"}. I will look ${next}.`;
    case "to-ask":
      return `I will put it to you ${next}.`;
    case "to-fix":
      if (drafts.length >= openDrafts && !drafts.includes(ticket))
        return `It waits: ${openDrafts} drafts are open already.`;
      return ticket.kind === "feature" ? `Accepted; building ${next}.` : `I will fix it ${next}.`;
    case "to-push": {
      const other = overlapping(drafts, ticket, status.attempt.files);
      return other
        ? `Proven. It waits for the PR of ${labelOf(other)}, which changes the same files.`
        : "Proven; not pushed yet.";
    }
    case "no-fault":
      return noFault[status.outcome];
    case "needs-decision": {
      const [first, ...more] = status.call.questions.filter(({ decision }) => !decision);
      const votes = standingVotes(first?.votes ?? [], team).map(({ choice }) => choice);
      const state = votes.includes("hold")
        ? "On hold."
        : new Set(votes).size > 1
          ? "The votes differ."
          : `${votes.length} of ${count(team.quorum, "vote")}.`;
      return `${plain(first?.text ?? "", 90)}${more.length > 0 ? ` (+${more.length} more)` : ""} ${state}`;
    }
    case "needs-push-approval":
      return "Proven, but CI holds secrets. Read the diff, then let me push.";
    case "on-hold":
      return `On hold by ${literal(status.by.handle)}.`;
    case "for-people":
      return {
        severity: `${severityOf(ticket, progressOf(ticket).decisions)}, so I left it for a person.`,
        sensitive: "Touches payments, auth, permissions or user data, so I left it.",
        incident: "Incident: many players at once. I left it for a person.",
        label: `I left it: ${latest(ticket.facts, "labelled")?.stop} on its issue.`,
        decision: "You decided that a person takes it.",
      }[status.why];
    case "taken-over":
      return `${literal(status.by.handle)} has it.`;
    case "stuck":
      return {
        failed: "I tried, and could not prove a fix.",
        "over-budget": "It used up its budget.",
        "push-refused": "Proven, but I could not push it.",
        "too-big": "The change is past the size cap.",
      }[status.why];
    case "in-review":
      return inReview(status.pull);
    case "ci-red":
      return "CI is red on its draft PR. I stopped.";
    case "pr-closed":
      return `A person ${status.pull.reverted ? "reverted its fix" : "closed its PR"}. Close the ticket, or take it over.`;
    case "merged":
      return "Merged; not shipped yet.";
    case "shipped":
      return `Shipped${status.shipped.version ? ` in ${literal(status.shipped.version)}` : ""}.${latest(ticket.facts, "works") ? " A player says it works." : ""}`;
    case "duplicate":
      return `A duplicate of ${labelOf({ kind: ticket.kind, id: status.of })}.`;
    case "declined":
      return "Declined.";
    case "closed":
      return status.closed.by ? `Closed by ${literal(status.closed.by.handle)}.` : status.closed.reason;
  }
}

/** CI can take a while to start, so its silence is reported only after this long. */
const ciGraceMs = 600_000;

function inReview({ opened, seen }: PullRequest): string {
  if (seen?.conflict) return "Its draft PR has a conflict. Retry redoes it on today's code.";
  const silent = Date.now() - opened.at.getTime() > ciGraceMs ? " No CI reported." : "";
  const ci = { green: " CI is green.", pending: " CI is running.", none: silent, red: "" }[seen?.ci ?? "none"];
  return `Draft PR, proven, ${opened.unsafe ? "**needs a safety review**" : "low risk"}.${ci}`;
}

/** The one thing that a person would do next about this ticket. */
export function buttonFor(ticket: Ticket): APIButtonComponent | undefined {
  const status = statusOf(ticket);
  const label = labelOf(ticket);
  if (status.name === "needs-decision" || status.name === "needs-push-approval")
    return button(`Decide ${label}`, ["decide", ticket.id], ButtonStyle.Primary);
  if (lightOf(status) === "🔴") return button(`Details ${label}`, ["details", ticket.id]);
  return status.name === "in-review" ? linkButton(`Open PR ${label}`, status.pull.opened.url) : undefined;
}
