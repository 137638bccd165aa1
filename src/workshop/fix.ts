import { type Proof, prove } from "../proof/prove.ts";
import { runText } from "./briefing.ts";
import type { FixOrder, Kind } from "./contract.ts";
import type { Job } from "./job.ts";
import type { Attempt, Proven } from "./orders.ts";
import { review } from "./review.ts";
import { type Draft, write } from "./write.ts";

const mostReturns = 2;

/** An attempt, and what to tell the writer if it can be mended. */
interface Round {
  attempt: Attempt;
  sentBack: string | null;
}

/** Write, prove, review. Rule 7: a patch goes back at most twice, and each new one is proved and reviewed afresh. */
export async function fix(job: Job, order: FixOrder): Promise<Attempt> {
  let patch = order.previousPatch;
  let last: Round | undefined;
  for (let returns = 0; ; returns++) {
    job.controls.progress?.(last ? `Sent back to the writer (${returns} of ${mostReturns})` : "Writing the patch");
    const draft = await write(job, order, { patch, sentBack: last?.sentBack ?? null });
    if (draft.outcome === "gave-up") return givenUp(draft, last?.attempt);
    patch = draft.patch;
    last = await judge(job, order, draft);
    if (last.sentBack === null || returns === mostReturns) return last.attempt;
  }
}

/** The reviews read the same patch, so they stand. */
export async function reprove(job: Job, attempt: Proven, kind: Kind, capLifted: boolean): Promise<Attempt> {
  const proof = await proveFor(job, attempt.patch, kind, capLifted);
  return proof.outcome === "proven" ? withProof(attempt, proof) : unproven(attempt.patch, proof);
}

async function judge(job: Job, order: FixOrder, draft: Draft): Promise<Round> {
  const { patch, writeUp } = draft;
  const proof = await proveFor(job, patch, order.brief.kind, order.capLifted);
  const forPeople = (
    outcome: "sensitive" | "review-blocked",
    detail: string,
    sentBack: string | null = null,
  ): Round => ({
    attempt: { outcome, detail, patch, proof },
    sentBack,
  });
  if (draft.outcome === "sensitive") return forPeople("sensitive", writeUp.change);
  if (proof.outcome !== "proven") {
    return { attempt: unproven(patch, proof), sentBack: proof.outcome === "baseline-red" ? null : whyUnproven(proof) };
  }

  job.controls.progress?.("Reviewing");
  const verdict = await review(job, order, draft, proof);
  if (verdict.type !== "reviewed") {
    return forPeople(verdict.type === "sensitive" ? "sensitive" : "review-blocked", verdict.detail);
  }
  const { reviews, risk } = verdict;
  const findings = reviews
    .flatMap(({ reviewer, blocking }) => blocking.map((each) => `${reviewer}: ${each}`))
    .join("\n");
  if (findings) return forPeople("review-blocked", findings, findings);
  return { attempt: withProof({ outcome: "proven", patch, proof, reviews, risk, writeUp }, proof), sentBack: null };
}

function proveFor({ checkouts, base, controls }: Job, patch: string, kind: Kind, capLifted: boolean): Promise<Proof> {
  return prove(checkouts, { base, patch, kind, capLifted, signal: controls.signal, progress: controls.progress });
}

/** Rule 5: changing what the tests demand needs a careful reader, whatever the adversary said. */
function withProof(attempt: Proven, proof: Proof): Proven {
  const warning = "The patch changes existing tests, and their old versions fail on the new code.";
  const { reason } = attempt.risk;
  if (!proof.oldTestsFail || reason.startsWith(warning)) return { ...attempt, proof };
  return { ...attempt, proof, risk: { verdict: "UNSAFE", reason: `${warning} ${reason}` } };
}

function unproven(patch: string, proof: Proof): Attempt {
  const { outcome, detail } = proof;
  if (outcome === "over-cap") return { outcome, detail, patch, proof };
  if (outcome === "baseline-red") return { outcome, detail };
  return { outcome: "failed", detail: `${outcome}: ${detail}` };
}

function whyUnproven(proof: Proof): string {
  const run = proof.green.find(({ exitCode }) => exitCode !== 0) ?? proof.red;
  return `The proof failed (${proof.outcome}). ${proof.detail}${run ? `\n${runText(run, 8000)}` : ""}`;
}

/** A writer that cannot answer a cap or a review leaves the question, and the patch, to the team. */
function givenUp({ writeUp }: Draft, earlier: Attempt | undefined): Attempt {
  const why = `The writer gave up: ${writeUp.change}`;
  if (earlier && "detail" in earlier) return { ...earlier, detail: `${earlier.detail}\n${why}` };
  return { outcome: "failed", detail: why };
}
