import { storeIssue } from "../intake/issues.ts";
import { isStalled, postsAt, threadOf } from "../intake/posts.ts";
import { takeIn } from "../intake/take-in.ts";
import type { Studio } from "../studio/studio.ts";
import type { Ticket } from "../tickets/facts.ts";
import { issueNumberOf } from "../tickets/names.ts";
import type { Step } from "../tickets/plan.ts";
import { isOpen, statusOf } from "../tickets/status.ts";

/** Rule 3. Reads the ticket's source again, screens what is new in it, and says why the bot may not act, if it may not. */
export async function whyNotLive(
  studio: Studio,
  ticket: Ticket,
  runId: string | undefined,
): Promise<string | undefined> {
  const { db, github, community } = studio;
  const issue = issueNumberOf(ticket.threadId);
  if (issue === undefined) await community.reread(ticket.threadId);
  else await storeIssue(studio, issue, await github.issue(issue));
  await takeIn(studio, ticket.threadId, runId);

  const thread = await threadOf(db, ticket.threadId);
  if (!thread || thread.deleted || !isOpen(ticket)) return "It is closed, or its source is gone.";
  if (await isStalled(db, ticket.threadId, ticket.reporterId))
    return "The reporter's own post is in quarantine, or not screened yet.";
  // Rule 9: those words may show that it is grave or sensitive.
  if ((await postsAt(db, ticket.threadId, ["to-triage"])).some(({ authorId }) => authorId === ticket.reporterId))
    return "The reporter's newest post is not sorted yet.";
  return undefined;
}

/** Whether the step that was planned is still the ticket's next one. */
export function stepStands(ticket: Ticket, step: Step): boolean {
  const identity = (status: Step): unknown =>
    "mandate" in status ? status.mandate : "attempt" in status ? status.attempt.id : status.about.id;
  const now = statusOf(ticket);
  return now.name === step.name && identity(now) === identity(step);
}
