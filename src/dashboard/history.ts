import { type APIButtonComponent, ButtonStyle } from "discord.js";
import { eq } from "drizzle-orm";
import { callsOf } from "../decisions/calls.ts";
import { canRetry } from "../decisions/controls.ts";
import { button, discordLink, linkButton, rows } from "../discord/components.ts";
import { literal, unescaped } from "../discord/escape.ts";
import { handleOf } from "../intake/posts.ts";
import { holdsASecret } from "../outbox/checks.ts";
import { clip, dollars, oneLine } from "../platform/text.ts";
import { spent } from "../spend/meter.ts";
import { replies } from "../store/schema.ts";
import type { Studio } from "../studio/studio.ts";
import type { Message } from "../team/private-channel.ts";
import { type Ballot, type Entry, latest, type Member, reportOf, type Ticket } from "../tickets/facts.ts";
import { issueNumberOf, labelOf } from "../tickets/names.ts";
import { progressOf } from "../tickets/progress.ts";
import { severityOf } from "../tickets/severity.ts";
import { isOpen, statusOf } from "../tickets/status.ts";
import { headline, lightOf, type Scene, standing } from "./lines.ts";

interface Event {
  at: Date;
  text: string;
  link?: string;
}

/** Rule 14: a ticket's whole history. The newest part is shown, and all of it is attached. */
export async function ticketView(studio: Studio, ticket: Ticket, scene: Scene): Promise<Message> {
  const { db, settings } = studio;
  const guild = settings.discord?.guild ?? "";
  const reporter = (await handleOf(db, ticket.reporterId)) ?? "a player";
  const said = await db.select().from(replies).where(eq(replies.threadId, ticket.threadId));
  const events: Event[] = [
    ...ticket.facts.map((fact) => ({
      at: fact.at,
      text: told(ticket, fact, reporter),
      link: "link" in fact ? fact.link : undefined,
    })),
    ...said
      .filter(({ ticketId }) => ticketId === null || ticketId === ticket.id)
      .map(({ at, state, sentText, draft, finding }) => ({
        at,
        text: `Public message, ${state}: ${finding === holdsASecret ? finding : unescaped(sentText ?? draft)}`,
      })),
  ].sort((a, b) => a.at.getTime() - b.at.getTime());

  const issue = issueNumberOf(ticket.threadId);
  const { decisions, pull } = progressOf(ticket);
  const head = [
    `${lightOf(statusOf(ticket))} **${headline(ticket)}** ${standing(ticket, scene)}`,
    `${severityOf(ticket, decisions)} · ${literal(reportOf(ticket).area)} · cost ${dollars(await spent(db, { ticketId: ticket.id }))} of ${dollars(settings.limits.ticketDollars)} · ${issue ? `issue ${issue}` : discordLink(guild, ticket.threadId)}`,
  ].join("\n");
  const recent: string[] = [];
  for (const { at, text, link } of events.toReversed()) {
    const line = `<t:${Math.floor(at.getTime() / 1000)}:f> ${literal(oneLine(text, 150))}${link ? ` ${link}` : ""}`;
    if ([head, line, ...recent].join("\n").length > 1950) break;
    recent.unshift(line);
  }
  const whole = events.map(({ at, text, link }) => `${at.toISOString()}  ${text}${link ? `  ${link}` : ""}`).join("\n");
  const files = [{ name: `${labelOf(ticket)}.txt`, text: whole }];
  const kept = latest(ticket.facts, "attempted");
  const result = kept && kept.job !== pull?.opened.job ? await studio.jobs.result(kept.job) : null;
  if (result?.type === "attempt" && "patch" in result.attempt)
    files.push({ name: `${labelOf(ticket)}.diff`, text: result.attempt.patch });
  const links = pull ? [linkButton("Open PR", pull.opened.url)] : [];
  return { content: [head, ...recent].join("\n"), files, components: rows([...controlsFor(ticket), ...links]) };
}

function controlsFor(ticket: Ticket): APIButtonComponent[] {
  const status = statusOf(ticket);
  const control = (label: string, name: string): APIButtonComponent => button(label, ["control", name, ticket.id]);
  return [
    ...((isOpen(ticket) && progressOf(ticket).openCalls.length > 0) || status.name === "needs-push-approval"
      ? [button("Decide", ["decide", ticket.id], ButtonStyle.Primary)]
      : []),
    ...(canRetry(status) ? [control("Retry", "retry")] : []),
    ...(status.name === "duplicate" ? [control("Not a duplicate", "unlink")] : []),
    ...(status.name === "on-hold" ? [control("Lift my hold", "lift-hold")] : []),
    ...(isOpen(ticket)
      ? [control("Hold", "hold"), control("Take over", "take-over"), button("Close…", ["close", ticket.id])]
      : []),
  ];
}

function told(ticket: Ticket, fact: Entry, reporter: string): string {
  const who = (by: Member | null): string => by?.handle ?? "bugbot";
  const option = (ballot: Ballot, index: number): string => {
    // In the words that stood at the time, since the question may have been reworded.
    const then = callsOf({ ...ticket, facts: ticket.facts.filter(({ id }) => id <= fact.id) });
    const question = then.find(({ asked }) => asked.id === ballot.call)?.questions[ballot.question];
    return `"${question?.options[index]?.label}" on "${question?.text}"`;
  };
  switch (fact.type) {
    case "reported":
      return `Reported by ${reporter}. Triaged as ${fact.severity}. ${fact.impact}`;
    case "added":
      return fact.from ? `Also reported as ${labelOf({ kind: ticket.kind, id: fact.from })}.` : "A player added more.";
    case "removed":
      return `${labelOf({ kind: ticket.kind, id: fact.from })} was unlinked.`;
    case "duplicate":
      return `Linked to ${labelOf({ kind: ticket.kind, id: fact.of })} as a duplicate.`;
    case "unlinked":
      return `${who(fact.by)} undid the link.`;
    case "incident":
      return `Incident: ${fact.players} players in a burst.`;
    case "labelled":
      return fact.stop ? `Its issue says: ${fact.stop}.` : "Its issue is labelled claude-fix.";
    case "severity":
      return `${who(fact.by)} set it to ${fact.severity}.`;
    case "diagnosed": {
      const { outcome, reproduced, finding, failures, evidence } = fact.diagnosis;
      return `Diagnosed: ${outcome}, ${reproduced ? "" : "not "}reproduced. ${finding}\n${failures.map((each) => `- ${each}\n`).join("")}${evidence}`;
    }
    case "not-reproduced":
      return "The old diagnosis does not reproduce on today's code.";
    case "attempted":
      return `Attempt: ${fact.outcome}. ${fact.detail}`;
    case "asked":
      return `Asked the team: ${fact.questions.map(({ text }) => text).join(" ")}`;
    case "reworded":
      return `${who(fact.by)} reworded a question, which reset its votes: ${fact.text}`;
    case "option-added":
      return `${who(fact.by)} added an option: ${fact.option.label}`;
    case "voted":
      return `${who(fact.by)} ${typeof fact.choice === "number" ? `voted ${option(fact.ballot, fact.choice)}` : fact.choice === "hold" ? "voted to hold" : "withdrew a vote"}.`;
    case "decided":
      return `Decided by ${fact.by.map(who).join(" and ")}: ${option(fact.ballot, fact.option)}.`;
    case "undecided":
      return "A decision was reopened.";
    case "noted":
      return `${who(fact.by)} wrote (${fact.stance}): ${clip(fact.text, 1000)}`;
    case "held":
      return `${who(fact.by)} ${fact.on ? "put it on hold" : "no longer holds it"}.`;
    case "retry":
      return fact.by ? `${who(fact.by)} asked for another try.` : "Its issue was reopened.";
    case "taken-over":
      return `${who(fact.by)} took it over.`;
    case "closed":
      return `Closed by ${who(fact.by)}: ${fact.reason}`;
    case "push-held":
      return `The push waited for a person: ${fact.reasons.join(" ")}`;
    case "push-approved":
      return `${who(fact.by)} approved the push.`;
    case "pushing":
      return `Pushing ${fact.commit.slice(0, 10)}.`;
    case "push-refused":
      return `Not pushed. ${fact.detail}`;
    case "pr-opened":
      return `Draft PR ${fact.number} holds the patch.`;
    case "pr-seen":
      return `PR ${fact.number} is ${fact.state}${fact.state === "open" ? `; CI: ${fact.ci}` : ""}${fact.conflict ? "; it has a conflict" : ""}.`;
    case "reverted":
      return "The merged change was reverted.";
    case "feedback":
      return "A reviewer commented on the PR.";
    case "shipped":
      return `Shipped${fact.version ? ` in ${fact.version}` : ""}${fact.by ? `, says ${who(fact.by)}` : ""}.`;
    case "works":
      return "A player says that it works.";
    case "still-broken":
      return "A player says that it is still broken.";
  }
}
