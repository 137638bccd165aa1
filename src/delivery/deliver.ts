import { capLifted } from "../decisions/calls.ts";
import { matchNotes } from "../decisions/look-again.ts";
import { BranchTaken, GitHubRefused, type Pull } from "../github/github.ts";
import type { Meter } from "../model/meter.ts";
import { Turns } from "../platform/turns.ts";
import { measure } from "../proof/measure.ts";
import { pausedBy } from "../studio/pause.ts";
import type { Studio } from "../studio/studio.ts";
import { every, type Ticket } from "../tickets/facts.ts";
import { branchOf, labelOf } from "../tickets/names.ts";
import { hasOpenDraft, overlapping, type Step } from "../tickets/plan.ts";
import { progressOf } from "../tickets/progress.ts";
import { foreignCommits } from "../tickets/status.ts";
import { exposed } from "./exposed.ts";
import { notePull } from "./follow-up.ts";
import { provenAttempt } from "./kept-patch.ts";
import { stepStands, whyNotLive } from "./live-ticket.ts";
import { describe } from "./pull-text.ts";

type Push = Extract<Step, { name: "to-push" }>;

// One at a time, so that each sees the drafts that the one before opened.
const deliveries = new Turns();

/** Pushes a proven patch and opens its draft. Every step is safe to repeat. Returns why it has to wait, if it does. */
export function deliver(
  studio: Studio,
  ticket: Ticket,
  step: Push,
  o: { meter: Meter; signal?: AbortSignal; runId?: string },
): Promise<string | undefined> {
  return deliveries.take("push", async () => {
    const { github, ledger, repository, settings } = studio;
    const { job, base, at } = step.attempt;
    const attempt = await provenAttempt(studio, job);
    const branch = branchOf(ticket);
    const refuse = async (detail: string): Promise<undefined> => {
      await ledger.record(ticket, `push-refused:${job}`, { type: "push-refused", job, detail });
    };

    // The patch may have come from another machine, so the bot measures it for itself.
    await repository.ensure(base);
    const { refusal, tree } = await measure(repository, settings, {
      base,
      patch: attempt.patch,
      kind: ticket.kind,
      capLifted: capLifted(ticket),
    });
    if (refusal || !tree || tree !== attempt.proof.tree)
      return refuse(refusal?.detail ?? "The patch does not give the tree that was proved.");

    const head = await repository.fetchHead(settings.github.branch);
    const already = await alreadyPushed(studio, ticket, base, tree);
    const reasons = step.approved || already ? [] : await exposed(studio, branch, head, base);
    if (reasons.length > 0) {
      await ledger.record(ticket, `push-held:${job}`, { type: "push-held", job, reasons });
      return undefined;
    }
    const text = await describe(studio, ticket, attempt, step.attempt.partial);
    const commit =
      already ?? (await repository.commit({ base, patch: attempt.patch, tree, message: text.commit, date: at }));

    const waits = await lookAgain(studio, ticket, step, o);
    if (waits || !stepStands(ticket, step) || pausedBy(studio)) return waits;
    o.signal?.throwIfAborted();
    await ledger.record(ticket, `pushing:${job}:${commit}`, { type: "pushing", job, commit });
    const ours = every(ticket.facts, "pushing").map((fact) => fact.commit);
    const pushed = await repository.push({ to: github.pushTarget, branch, commit, defaultBranch: head.branch, ours });
    if (pushed === "foreign-commits") return refuse(foreignCommits);
    if (pushed !== "pushed") return refuse(`GitHub refused the push: ${pushed.rejected}`);

    const unsafe = attempt.risk.verdict === "UNSAFE";
    const labels = ["claude-fix", ...(unsafe ? ["safety:review-needed"] : [])];
    const ignore = every(ticket.facts, "pr-seen")
      .filter(({ state }) => state === "merged")
      .map(({ number }) => number);
    let pull: Pull;
    try {
      pull = await github.ensureDraft({
        branch,
        base: head.branch,
        title: text.title,
        body: text.body,
        labels,
        ignore,
      });
    } catch (error) {
      // An outage passes, but these need a person, and would otherwise be tried for ever.
      if (!(error instanceof BranchTaken || error instanceof GitHubRefused)) throw error;
      return refuse(error.message);
    }
    await ledger.record(ticket, `pr-opened:${job}`, {
      type: "pr-opened",
      job,
      number: pull.number,
      url: pull.url,
      unsafe,
    });
    if (pull.state !== "open") await notePull(studio, ticket);
    return undefined;
  });
}

/**
 * The PR's own commit, if an amendment changed nothing: "looks good" must not cause a push that dismisses approvals.
 * On red CI a new commit is wanted even so, because it starts CI again.
 */
async function alreadyPushed(studio: Studio, ticket: Ticket, base: string, tree: string): Promise<string | undefined> {
  const { pull } = progressOf(ticket);
  if (pull?.state !== "open" || pull.seen?.ci === "red" || pull.attempt?.base !== base) return undefined;
  if ((await provenAttempt(studio, pull.opened.job)).proof.tree !== tree) return undefined;
  return every(ticket.facts, "pushing").findLast(({ job }) => job === pull.opened.job)?.commit;
}

/** Rules 3 and 15, at the last moment: the source, the PR and the team's channels are all read afresh. */
async function lookAgain(
  studio: Studio,
  ticket: Ticket,
  step: Push,
  { meter, runId }: { meter: Meter; runId?: string },
): Promise<string | undefined> {
  const { ledger, community, settings } = studio;
  // Judging messages takes a while, so the last thing before a push is a read that finds nothing new.
  do {
    if (progressOf(ticket).pull?.state === "open") await notePull(studio, ticket);
    const notLive = await whyNotLive(studio, ticket, runId);
    if (notLive) return notLive;
    await community.readTeamChannels();
  } while ((await matchNotes(studio, ticket, meter)) > 0);

  const other = overlapping(ledger.all(), ticket, step.attempt.files);
  if (other) return `It changes the same files as the open PR of ${labelOf(other)}.`;
  const full = !hasOpenDraft(ticket) && ledger.all().filter(hasOpenDraft).length >= settings.limits.openDrafts;
  return full ? `${settings.limits.openDrafts} drafts are open already.` : undefined;
}
