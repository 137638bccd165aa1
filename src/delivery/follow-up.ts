import { answerOf, callsOf, decisionsOf } from "../decisions/calls.ts";
import { storeIfChanged } from "../intake/issues.ts";
import { threads } from "../store/schema.ts";
import type { Studio } from "../studio/studio.ts";
import { type Fact, lastFactId, latest, type Ticket } from "../tickets/facts.ts";
import { issueNumberOf, pullThread } from "../tickets/names.ts";
import { progressOf } from "../tickets/progress.ts";
import { isOpen, statusOf } from "../tickets/status.ts";

/** Looks at each PR that can still change. A closed one can, because a person may reopen it. */
export async function followPulls(studio: Studio): Promise<void> {
  for (const ticket of studio.ledger.all()) {
    const pull = latest(ticket.facts, "pr-opened") && progressOf(ticket).pull;
    if (pull?.state === "open" || (pull?.state === "closed" && !pull.reverted && isOpen(ticket))) {
      await notePull(studio, ticket).catch((error: unknown) =>
        studio.log.warn({ err: error, ticket: ticket.id }, "could not read a pull request"),
      );
    }
  }
}

/** Records what GitHub says of a ticket's PR, and stores its review comments for the guard. */
export async function notePull(studio: Studio, ticket: Ticket): Promise<void> {
  const { github, ledger, db } = studio;
  const asked = progressOf(ticket).pull?.opened;
  if (!asked) return;
  const { number } = asked;
  const { state, head, mergeCommit, conflict } = await github.pull(number);
  const ci = state === "open" ? (await github.ci(head)).state : "none";
  const fact: Fact = {
    type: "pr-seen",
    number,
    state,
    ci,
    conflict: Boolean(conflict),
    head,
    mergeCommit: state === "merged" ? mergeCommit : null,
  };
  await ledger.amend(ticket, async (write) => {
    const { opened, seen } = progressOf(ticket).pull ?? {};
    const same = seen && Object.entries(fact).every(([name, value]) => seen[name as keyof typeof seen] === value);
    // An amendment that landed meanwhile makes this reading stale.
    if (opened === asked && !same) await write(`pr-seen:${lastFactId(ticket)}`, fact);
  });
  if (state !== "open") return;

  const threadId = pullThread(number);
  for (const { id, author, text, at } of await github.feedback(number)) {
    await db
      .insert(threads)
      .values({ id: threadId, forum: "pull", ownerId: "bugbot", createdAt: asked.at })
      .onConflictDoNothing();
    await storeIfChanged(studio, {
      id: `${threadId}:${id}`,
      threadId,
      authorId: `github:${author}`,
      handle: author,
      text,
      postedAt: new Date(at),
    });
  }
}

/** Shows on GitHub that a PR or an issue needs people. It gives no details, since the tracker may be public (rule 9). */
export async function markOnGitHub({ github, marks }: Studio, ticket: Ticket): Promise<void> {
  const status = statusOf(ticket);
  const { pull, openCalls } = progressOf(ticket);
  const forPeople = status.name === "for-people" && (status.why === "severity" || status.why === "sensitive");
  const issue = issueNumberOf(ticket.threadId);
  if (issue !== undefined && forPeople && !latest(ticket.facts, "labelled")?.stop)
    await github.setLabel(issue, "human-review-required", true);
  if (pull?.state !== "open") return;

  const { number } = pull.opened;
  const questioned = openCalls.some(({ asked, reopened }) => reopened || asked.id > pull.opened.id);
  const contested =
    questioned || ["on-hold", "declined", "closed", "no-fault"].includes(status.name) || outdatedByADecision(ticket);
  const wanted = [...(contested ? ["needs-devteam"] : []), ...(forPeople ? ["human-review-required"] : [])];
  const mark = `labels:${number}`;
  const shown = marks.get(mark)?.split(" ") ?? [];
  for (const label of wanted.filter((name) => !shown.includes(name))) await github.setLabel(number, label, true);
  for (const label of shown.filter((name) => !wanted.includes(name))) await github.setLabel(number, label, false);
  if (contested && !shown.includes("needs-devteam")) {
    await github.comment(number, {
      marker: `contested-${pull.opened.id}`,
      body: "Do not merge this while it has the label `needs-devteam`. The ticket behind it was reopened, held or closed.",
    });
  }
  await marks.set(mark, wanted.join(" ") || undefined);
}

/** The PR holds an answer that the team has since replaced. */
function outdatedByADecision(ticket: Ticket): boolean {
  const { pull, decisions } = progressOf(ticket);
  const known = ticket.facts.filter(({ id }) => id <= (pull?.attempt?.asOf ?? 0));
  const standing = decisions.map(({ fact }) => answerOf(fact));
  return decisionsOf(callsOf({ ...ticket, facts: known })).some(({ fact }) => !standing.includes(answerOf(fact)));
}
