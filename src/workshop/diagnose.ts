import { z } from "zod";
import { clip, oneLine } from "../platform/text.ts";
import type { CommandRun } from "../proof/prove.ts";
import { runConfined } from "../sandbox/sandbox.ts";
import type { HostTool } from "../worker/pool.ts";
import { imagesOf, projectText, runText, section, ticketText } from "./briefing.ts";
import type { Brief, Diagnosis } from "./contract.ts";
import { inCheckout, type Job } from "./job.ts";

/** Rule 19: the owner's read-only queries, and a scrub that takes what they returned out of any text. */
export interface Production {
  tools: HostTool[];
  scrub(text: string): string;
}

/** Not 1, which is also how a script ends when it crashes, or when a file that it loads has since been moved. */
const bugShown = 42;

const words = z.string().trim().min(1);
const option = z.object({ label: words.describe("A few words"), impact: words.describe("What it means for players") });
const findings = z
  .object({
    evidence: words.describe("For the engineer: the root cause, its files and functions, and what you ran"),
    failures: z
      .array(words)
      .describe("Each distinct failure behind this report, one line each. Other bugs go in evidence"),
    reproduction: z
      .string()
      .max(20_000)
      .nullable()
      .describe(`The shell script, which exits ${bugShown} on the bug, or null`),
    outcome: z.enum([
      "mechanical",
      "needs-devteam",
      "needs-info",
      "cannot-reproduce",
      "already-fixed",
      "works-as-intended",
    ]),
    severity: z.enum(["P0", "P1", "P2", "P3"]),
    sensitive: z.boolean().describe("It touches payments, auth, permissions or other users' data"),
    finding: words.describe("One line for the team, with no paths"),
    safePart: z.string().nullable().describe("With needs-devteam: what can be fixed without any answer"),
    questions: z.array(z.object({ text: words, options: z.array(option).min(2).max(4) })).max(5),
    playerReply: z.string().nullable().describe("A short reply for the player"),
  })
  .refine((found) => found.outcome !== "needs-devteam" || found.questions.length > 0, {
    error: "needs-devteam needs one to five questions",
  })
  .refine((found) => found.outcome !== "needs-info" || found.playerReply?.trim(), {
    error: "needs-info needs a playerReply that asks the question",
  });
export type Findings = z.output<typeof findings>;

const wideTask =
  "The team suspects a pile of bugs. Check every path that reaches this behaviour, not only the reported one. " +
  "List each distinct failure. If some need a design choice, answer needs-devteam: put all that needs no answer " +
  "in safePart, and ask about the rest.";

export async function diagnose(job: Job, brief: Brief, wide: boolean, production?: Production): Promise<Diagnosis> {
  const scrub = (text: string): string => production?.scrub(text) ?? text;
  job.controls.progress?.("Diagnosing");
  const { result: found } = await inCheckout(job, null, (sandbox) =>
    job.pool.run({
      ...job.controls,
      progress: (line: string): void => job.controls.progress?.(scrub(line)),
      role: "diagnose",
      text: ticketText(brief) + section("A wide diagnosis", wide && wideTask) + projectText(job.settings),
      images: imagesOf(brief),
      sandbox,
      hostTools: production?.tools,
      finish: findings,
    }),
  );
  const claimed = found.outcome === "mechanical" || found.outcome === "needs-devteam";
  const run = claimed && found.reproduction?.trim() ? await reproduce(job, found.reproduction) : null;
  const reproduced = showsTheBug(run);
  // Rule 15: the team is asked only about a problem that code has seen on today's code.
  const unfounded = found.outcome === "needs-devteam" && !reproduced;
  const asking = found.outcome === "needs-devteam" && reproduced;

  const line = (text: string, limit: number): string => oneLine(scrub(text), limit);
  const prose = (text: string | null, limit: number): string | null => clip(scrub(text ?? "").trim(), limit) || null;
  const ran = run && runText({ ...run, command: clip(scrub(run.command), 3000), output: scrub(run.output) }, 1500);
  const shown = ran && `The reproduction, before any patch:\n${ran}`;
  return {
    outcome: unfounded ? "cannot-reproduce" : found.outcome,
    severity: found.severity,
    sensitive: found.sensitive,
    finding: line(`${unfounded ? "Not reproduced on today's code. Suspected: " : ""}${found.finding}`, 300),
    evidence: [prose(found.evidence, 4000), shown].filter(Boolean).join("\n\n"),
    failures: found.failures.slice(0, 50).map((failure) => line(failure, 300)),
    safePart: asking ? prose(found.safePart, 2000) : null,
    questions: (asking ? found.questions : []).map(({ text, options }) => ({
      text: line(text, 200),
      options: options.map(({ label, impact }) => ({ label: line(label, 80), impact: line(impact, 200) })),
    })),
    // Rule 23: a reply that was written in the belief of a reproduction goes with it.
    playerReply: claimed && !reproduced ? null : prose(found.playerReply, 1500),
    reproduced,
    reproduction: reproduced ? scrub(found.reproduction ?? "") : null,
  };
}

export function showsTheBug(run: CommandRun | null): boolean {
  return run?.exitCode === bugShown;
}

/** Runs in a checkout that the worker never touched, so only the script can show the bug. */
export function reproduce(job: Job, script: string): Promise<CommandRun | null> {
  job.controls.progress?.("Running the reproduction in a clean checkout");
  return inCheckout(job, null, async (spec) => {
    const timeoutMs = job.settings.project.testTimeoutSeconds * 1000;
    const { exitCode, output, timedOut } = await runConfined(spec, script, { timeoutMs, signal: job.controls.signal });
    return timedOut ? null : { command: script, exitCode, output };
  });
}
