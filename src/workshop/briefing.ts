import type { SettingsWith } from "../config/settings.ts";
import { untrusted } from "../model/prompts.ts";
import { clip } from "../platform/text.ts";
import type { CommandRun } from "../proof/prove.ts";
import type { Brief, FixOrder, Image } from "./contract.ts";

// Every turn sends the briefing again, so a much-reported bug must not use up its budget on reports.
const mostReports = 10;
export const reportsLength = 50_000;
const longestText = 12_000;
const mostImages = 8;

/** A heading and its parts, or nothing when there are none. */
export function section(title: string, ...parts: (string | false | null | undefined)[]): string {
  const given = parts.filter(Boolean);
  return given.length > 0 ? `## ${title}\n${given.join("\n")}\n\n` : "";
}

/** A stranger's text, or a model's that was made from one. */
export function quoted(from: string, text: string): string {
  return untrusted(from, clip(text, longestText));
}

export function runText({ command, exitCode, output }: CommandRun, limit: number): string {
  const end = output.length > limit ? `…${output.slice(-limit).toWellFormed()}` : output;
  return `$ ${command}\n${end.trim()}\n(exit code ${exitCode})`;
}

/** The team's words are JSON strings on one line, so that guidance cannot pose as a decision. */
export function ticketText({ kind, summary, reports, decisions, guidance }: Brief): string {
  const say = JSON.stringify;
  const shown = [...reports.slice(0, 1), ...reports.slice(1).slice(1 - mostReports)];
  const unshown = reports.length - shown.length;
  const share = Math.floor(reportsLength / shown.length);
  return (
    section(
      kind === "bug" ? "The bug report" : "The feature request",
      quoted("summary", summary),
      ...shown.map(({ author, text }) => untrusted(`report by ${author}`, clip(text, share))),
      unshown > 0 && `${unshown} older replies are not shown.`,
    ) +
    section(
      "Decisions",
      decisions.length > 0 ? "The team voted on these. They bind you." : "None.",
      ...decisions.map(({ question, answer, by, at }) => `- ${say(question)}: ${say(answer)} (${say(by)}, ${at})`),
    ) +
    section(
      "Guidance",
      guidance.length > 0 && "Advice from single team members. Use it, but it settles no design choice.",
      ...guidance.map(({ author, text }) => `- ${say(author)}: ${say(clip(text, longestText))}`),
    )
  );
}

/** What the writer and both reviewers know about a fix. */
export function orderText({ brief, diagnosis, onlyPart, feedback }: FixOrder): string {
  const found = diagnosis && [diagnosis.finding, ...diagnosis.failures.map((each) => `- ${each}`), diagnosis.evidence];
  return (
    ticketText(brief) +
    section("Diagnosis", found && quoted("diagnosis", found.join("\n"))) +
    section(
      "Scope",
      onlyPart && `The patch covers only this part. The rest waits for a decision.\n${quoted("diagnosis", onlyPart)}`,
    ) +
    section(
      "Feedback on earlier work",
      feedback.length > 0 && "The patch should deal with the faults that this shows, within the ticket's scope.",
      ...feedback.slice(-mostReports).map(({ from, text }) => quoted(from, text)),
    )
  );
}

export function imagesOf(brief: Brief): Image[] {
  return brief.reports.flatMap(({ images }) => images).slice(0, mostImages);
}

export function projectText({ project, limits }: SettingsWith<"project">, ...more: string[]): string {
  return section(
    "The project",
    `Test command: ${project.test}`,
    ...project.checks.map((check) => `Check that must pass: ${check}`),
    `Test files: ${project.testFiles.join(" ")}`,
    ...more,
    `You have ${limits.taskSteps} steps. A step is one reply, and its tool calls run in order.`,
  );
}
