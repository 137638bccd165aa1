import { z } from "zod";
import { untrusted } from "../model/prompts.ts";
import { clip } from "../platform/text.ts";
import type { Proof } from "../proof/prove.ts";
import { WorkerFailed } from "../worker/pool.ts";
import { orderText, projectText, quoted, runText, section } from "./briefing.ts";
import type { FixOrder } from "./contract.ts";
import { inCheckout, type Job } from "./job.ts";
import type { Proven, Review } from "./orders.ts";
import type { Draft } from "./write.ts";

const ponytail = z.object({
  blocking: z.array(z.string()).describe("Each thing that must change, and how. Empty if there is none"),
  remarks: z.string().describe("One to three sentences for the pull request"),
});
const adversary = ponytail.extend({
  red: z.enum(["failing-test", "load-error", "unrelated"]).describe("What the red output shows"),
  hidesCause: z.boolean().describe("The patch hides the cause instead of mending it"),
  sensitive: z.boolean().describe("The patch touches payments, auth, permissions or other users' data"),
  risk: z.enum(["SAFE", "UNSAFE"]),
  riskReason: z.string().describe("One sentence"),
});
export type PonytailVerdict = z.output<typeof ponytail>;
export type AdversaryVerdict = z.output<typeof adversary>;

export type Verdict =
  { type: "reviewed"; reviews: Review[]; risk: Proven["risk"] } | { type: "sensitive" | "no-verdict"; detail: string };

const longestDiff = 60_000;

/** Rule 7: two fresh workers, each in its own throw-away checkout. Neither sees the other, or an earlier round. */
export async function review(job: Job, order: FixOrder, draft: Draft, proof: Proof): Promise<Verdict> {
  const text =
    orderText(order) +
    section(
      "The writer's claims",
      quoted(
        "writer",
        Object.entries(draft.writeUp)
          .map((claim) => claim.join(": "))
          .join("\n"),
      ),
    ) +
    section(
      "The patch",
      untrusted("diff", clip(draft.patch, longestDiff)),
      draft.patch.length > longestDiff && "It is cut short here. Read the rest in the checkout.",
      "In your checkout it is uncommitted, so HEAD is the old code. The project's checks and tests pass with it.",
    ) +
    projectText(job.settings);
  const red = section(
    "The red run: the old code with only the patch's tests",
    proof.red && untrusted("test output", runText(proof.red, 20_000)),
    proof.oldTestsFail && "Also: the patch changes existing tests, and their old versions fail on the patched code.",
  );
  // Settled, not raced: a job must not end while one of its workers still runs.
  const [lazy, hostile] = await Promise.allSettled([
    ask(job, "ponytail", ponytail, text, draft.patch),
    ask(job, "adversary", adversary, text + red, draft.patch),
  ]);
  for (const each of [lazy, hostile]) {
    if (each.status === "rejected" && !(each.reason instanceof WorkerFailed)) throw each.reason;
  }
  if (hostile.status === "rejected") return noVerdict("The adversary", hostile.reason);
  const { value: verdict } = hostile;
  if (verdict.sensitive) return { type: "sensitive", detail: clip(`${verdict.riskReason} ${verdict.remarks}`, 1500) };
  if (lazy.status === "rejected") return noVerdict("Ponytail", lazy.reason);

  const redInDoubt = order.brief.kind === "bug" && !proof.redCheckedByReport && verdict.red !== "failing-test";
  const implied = [
    redInDoubt
      ? `The red run is not a failing test (${verdict.red}). The test must load on the old code and fail there.`
      : "",
    verdict.hidesCause ? "The patch hides the cause. Mend the root cause." : "",
  ];
  return {
    type: "reviewed",
    reviews: [reviewOf("ponytail", lazy.value, []), reviewOf("adversary", verdict, implied.filter(Boolean))],
    risk: { verdict: verdict.risk, reason: clip(verdict.riskReason, 500) },
  };
}

function ask<T>(job: Job, role: Review["reviewer"], finish: z.ZodType<T>, text: string, patch: string): Promise<T> {
  return inCheckout(job, patch, async (sandbox, applied) => {
    if (!applied) throw new WorkerFailed("The patch did not apply to its checkout.");
    return (await job.pool.run({ ...job.controls, role, text, sandbox, finish })).result;
  });
}

function noVerdict(reviewer: string, error: WorkerFailed): Verdict {
  return { type: "no-verdict", detail: `${reviewer} gave no verdict, which counts as no. ${error.message}` };
}

function reviewOf(reviewer: Review["reviewer"], { blocking, remarks }: PonytailVerdict, implied: string[]): Review {
  const findings = [...implied, ...blocking].slice(0, 10).map((finding) => clip(finding, 1000));
  return { reviewer, blocking: findings, remarks: clip(remarks, 1500) };
}
