import { z } from "zod";
import type { SettingsWith } from "../config/settings.ts";
import { clip, oneLine } from "../platform/text.ts";
import { imagesOf, orderText, projectText, quoted, section } from "./briefing.ts";
import type { FixOrder } from "./contract.ts";
import { inCheckout, type Job } from "./job.ts";
import type { Proven } from "./orders.ts";

const handIn = z
  .object({
    outcome: z.enum(["done", "sensitive", "gave-up"]),
    title: z.string().describe("The commit's subject: imperative, under 70 characters"),
    symptom: z.string().describe("What the player saw, or asked for"),
    cause: z.string().describe("The root cause. For a feature: what was missing"),
    change: z.string().describe("What the whole patch changes. If you stopped: why"),
  })
  .refine(({ outcome, title }) => outcome !== "done" || title.trim(), { error: "A finished patch needs a title" });
export type HandIn = z.output<typeof handIn>;

export interface Draft {
  outcome: HandIn["outcome"];
  patch: string;
  writeUp: Proven["writeUp"];
}

/** The patch that a writer starts from, and why it came back if it did. */
export interface Start {
  patch: string | null;
  sentBack: string | null;
}

export async function write(job: Job, order: FixOrder, start: Start): Promise<Draft> {
  const { result, patch } = await inCheckout(job, start.patch, (sandbox, applied) =>
    job.pool.run({
      ...job.controls,
      role: "write",
      text: orderText(order) + startText(start, applied) + projectText(job.settings, ...rules(job.settings, order)),
      images: imagesOf(order.brief),
      sandbox,
      finish: handIn,
      wantPatch: true,
    }),
  );
  const writeUp = {
    title: oneLine(result.title, 100),
    symptom: clip(result.symptom, 1500),
    cause: clip(result.cause, 1500),
    change: clip(result.change, 1500),
  };
  return { outcome: result.outcome, patch, writeUp };
}

function startText({ patch, sentBack }: Start, applied: boolean): string {
  const earlier = applied
    ? "An earlier patch is applied already: see `git status` and `git diff HEAD`. Keep what is right in it."
    : `This earlier patch does not apply, so the checkout is clean.\n${quoted("earlier patch", patch ?? "")}`;
  return (
    section("Where you start", patch && earlier) +
    section("Why it was sent back", sentBack && `Mend this, or give up and say why.\n${quoted("checks", sentBack)}`)
  );
}

function rules({ limits, project }: SettingsWith<"project">, { brief, capLifted }: FixOrder): string[] {
  const [lines, files] =
    brief.kind === "bug" ? [limits.fixLines, limits.fixFiles] : [limits.featureLines, limits.featureFiles];
  const owners = project.protectedPaths.map((glob) => `, ${glob}`).join("");
  return [
    capLifted
      ? "Size cap: the team lifted it for this ticket."
      : `Size cap: ${lines} changed lines (added plus removed) in ${files} files, and ${limits.testLines} in test files. ` +
        "If a sound change needs more, hand it in: the team will be asked.",
    "Protected, so never change: CI and hook configuration, dependency manifests, lockfiles, test-runner " +
      `configuration, git's own files, .env*${owners}. No symlinks, submodules or binary files.`,
  ];
}
