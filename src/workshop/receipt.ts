import { fenced, inert } from "../github/inert.ts";
import { dollars, oneLine } from "../platform/text.ts";
import type { CommandRun } from "../proof/prove.ts";
import { runText } from "./briefing.ts";
import type { Proven } from "./orders.ts";

/** What code saw, in Markdown. Every part has a limit, and together they stay under 40,000 characters. */
export function receipt({ proof, reviews, risk }: Proven, usd: number): string {
  const { size, red, green } = proof;
  const said = (text: string): string => inert(oneLine(text, 1500));
  const against = (used: number, cap: number): string =>
    used > cap ? `${used} (the cap of ${cap} was lifted)` : `${used} of ${cap}`;
  const exits = (label: string, runs: CommandRun[]): string[] =>
    runs.map(({ command, exitCode }) => `${label} exit ${exitCode}  ${command}`);
  const reds = red ? [red] : [];
  const judge = proof.redCheckedByReport
    ? "The JUnit report shows a failing test."
    : "No JUnit report vouches for this failure, so it was the adversary's to judge.";
  return `## Receipt

Code ran these commands in clean checkouts. The base was green.

${fenced([...exits("tests only: ", reds), ...exits("whole patch:", green)].join("\n"), 2000)}

- **Base commit:** ${proof.base}
- **Size:** lines ${against(size.lines, size.cap.lines)}, files ${against(size.files, size.cap.files)}, test lines ${against(size.testLines, size.cap.testLines)}
- **Risk:** ${risk.verdict}. ${said(risk.reason)}
${reviews.map(({ reviewer, remarks }) => `- **Review (${reviewer}):** ${said(remarks) || "No remarks."}`).join("\n")}
- **Model cost:** ${dollars(usd)}

${output("Red: the base with only the patch's tests", reds, judge)}

${output("Green: the whole patch", green, "Every command passed.")}
`;
}

function output(title: string, runs: CommandRun[], note: string): string {
  const text = runs.map((run) => runText(run, Infinity)).join("\n\n");
  return `<details><summary>${title}</summary>\n\n${note}\n\n${fenced(text, 10_000)}\n\n</details>`;
}
