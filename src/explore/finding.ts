import { createHash } from "node:crypto";
import { z } from "zod";
import type { Image } from "../workshop/contract.ts";
import type { Sight } from "./sight.ts";
import { type Step, steps } from "./steps.ts";

const check = z.object({
  kind: z.enum(["text-present", "text-absent", "exception", "console-error", "failed-request"]),
  text: z.string().trim().min(2).max(300).describe("Exact words from one line of the page, or from the problem."),
});
export type Check = z.output<typeof check>;

/** What the explorer says it found. It becomes a Finding only when code has seen it happen again. */
export const claim = z.object({
  title: z.string().trim().min(1).max(120),
  steps: steps.describe('From a fresh browser, so the first is "open". The last one shows the bug.'),
  expected: z.string().max(1000),
  actual: z.string().max(1000),
  check: check.describe("True after the last step while the bug is there, and false once it is fixed."),
  sameAs: z.string().max(100).optional().describe("The id of a known bug, if this is that bug again."),
});
export type Claim = z.output<typeof claim>;

export interface Finding {
  /** The same in every run that meets this bug. Pass it back as an id in `known`. */
  fingerprint: string;
  title: string;
  url: string;
  steps: Step[];
  stepsText: string[];
  expected: string;
  actual: string;
  screenshot: Image;
}

/** The whole line or problem in which the check's words occur. */
export function evidenceOf({ kind, text }: Check, sight: Sight): { text: string; source?: string } | undefined {
  const spaced = (words: string): string => words.replace(/\s+/g, " ");
  const candidates = kind.startsWith("text-")
    ? [...sight.lines, ...sight.snapshot.split("\n")].map((line) => ({ text: line }))
    : sight.problems.filter((problem) => problem.kind === kind);
  return candidates.find((candidate) => spaced(candidate.text).includes(spaced(text)));
}

/** Hosts, queries, ids, amounts and times change from run to run. */
function shape(text: string): string {
  return text
    .replace(/https?:\/\/[^/\s]+([^?\s]*)\S*/g, "$1")
    .replace(/[\w-]*\d[\w.,-]*/g, "#")
    .replace(/\s+/g, " ")
    .trim();
}

/** Made from what the browser showed, so that the explorer's wording and route do not change it. */
export function fingerprint(check: Check, sight: Sight): string {
  const evidence = evidenceOf(check, sight);
  // An error is one bug on however many pages it shows. Its script is named without the bundler's hash.
  const script = /([^/.-]*)[^/]*$/.exec(shape(evidence?.source ?? ""))?.[1];
  const place = check.kind.startsWith("text-") ? shape(sight.url ?? "") : script;
  const parts = [check.kind, place, shape(evidence?.text ?? check.text)];
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 16);
}
