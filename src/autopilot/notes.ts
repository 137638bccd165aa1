import { fenced, inert } from "../github/inert.ts";
import { maskTokens } from "../guard/mask.ts";
import { count, dollars, oneLine } from "../platform/text.ts";
import type { Ending } from "../runs/runs.ts";
import { endings } from "../runs/summary.ts";
import type { Account, Item } from "./account.ts";
import { describeFinding, type Found, screenshotPath } from "./findings.ts";
import type { Note } from "./folder.ts";
import type { Heartbeat, Iteration } from "./journal.ts";

/** The team's copy stays in the data folder. GitHub's lacks what rule 9 keeps private, and what nobody has rated. */
export type Reader = "team" | "github";

export function notesOf(account: Account, reader: Reader): Note[] {
  const { ending } = account.run;
  const halted = ending?.reason === "halted";
  return [
    { path: "START.md", content: start(account) },
    { path: "STATUS.md", content: status(account) },
    ...account.journal.iterations.map((iteration) => ({
      path: `iter-${iteration.number}/findings.md`,
      content: findingsPage(account, iteration, reader),
    })),
    ...(halted ? [{ path: "HALT.md", content: halt(ending, reader) }] : []),
    ...(ending ? [{ path: "FINAL.md", content: finalPage(account, ending, reader) }] : []),
  ];
}

export function totalsLine({ bugs, issues, pulls, spent }: Heartbeat, budget: number): string {
  return `${count(bugs, "bug")} found, ${count(issues, "issue")} filed, ${count(pulls, "draft PR")}. Spent ${dollars(spent)} of ${dollars(budget)}.`;
}

function page(...blocks: (string | false | null | undefined)[]): string {
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

function bullets(...lines: string[]): string {
  return lines.map((line) => `- ${line}`).join("\n");
}

function line(text: string): string {
  return inert(oneLine(maskTokens(text), 300));
}

function start({ run, journal }: Account): string {
  const baseline = journal.iterations[0]?.baseline;
  return page(
    `# Autopilot ${run.id}`,
    bullets(
      `Started: ${run.startedAt.toISOString()}`,
      `Commit: ${baseline?.commit ?? "not checked out"}`,
      `Baseline: ${baseline ? (baseline.green ? "green" : "red") : "not checked"}`,
      `Budget: ${dollars(run.budget)}`,
    ),
  );
}

function status({ journal }: Account): string {
  const block = ({ number, heartbeat }: Iteration): string | undefined =>
    heartbeat &&
    `## Iteration ${number}, ${heartbeat.at}\n\n${bullets(
      `Bugs: ${heartbeat.bugs}`,
      `Issues: ${heartbeat.issues}`,
      `PRs: ${heartbeat.pulls}`,
      `Failures in a row: ${heartbeat.failuresInARow}`,
      `Spend: ${dollars(heartbeat.spent)}`,
    )}`;
  return page("# Status", "Each block gives the run's totals so far.", ...journal.iterations.map(block));
}

export function findingsPage({ items }: Account, { number, explored }: Iteration, reader: Reader): string {
  const section = ({ withheld, title, issue }: Item, found: Found): string => {
    if (withheld && reader === "github") return `## Finding ${found.fingerprint}\n\nThe details are private.`;
    const picture = reader === "team" && `![Screenshot](../${screenshotPath(found)})`;
    const rating = `${found.rating?.severity ?? "Not rated yet"}. ${issue ? `Issue ${issue}` : "Not filed yet"}.`;
    return page(`## ${line(title)}`, rating, describeFinding(found.finding), picture).trimEnd();
  };
  const sections = items.flatMap((item) => (item.found?.iteration === number ? section(item, item.found) : []));
  const list = (heading: string, lines: string[]): string | false =>
    reader === "team" && lines.length > 0 && `## ${heading}\n\n${bullets(...lines.map(line))}`;
  return page(
    `# Findings of iteration ${number}`,
    sections.join("\n\n") || "None.",
    list("Not confirmed by a replay", explored?.unconfirmed.map(({ title, why }) => `${title}: ${why}`) ?? []),
    list("Pages that the guard withheld", explored?.flagged.map(({ url, reason }) => `${url}: ${reason}`) ?? []),
    list("The explorer did not finish", explored?.cutShort ? [explored.cutShort] : []),
  );
}

/** After its first sentence, a reason may quote the site or the project's output. */
function halt({ detail }: Ending, reader: Reader): string {
  const reason = reader === "team" ? detail : (detail.split(/(?<=\.)\s|\n/)[0] ?? "");
  return page("# Halted", fenced(maskTokens(reason), 40_000), "Mend the cause, then start autopilot again.");
}

export function finalPage({ run, items, totals }: Account, { reason }: Ending, reader: Reader): string {
  const row = ({ title, issue, pull, withheld, failure, snag, next }: Item): string => {
    const hidden = withheld && reader === "github";
    const why = [failure, reader === "team" && snag].filter(Boolean).join(" ");
    const draft = pull ? `[${pull.number}](${pull.url})${pull.unsafe ? " `safety:review-needed`" : ""}` : "";
    return `| ${issue ?? ""} | ${hidden ? "Private" : line(title)} | ${draft} | ${hidden ? "" : line(why)} | ${next} |`;
  };
  const head = ["| Issue | Bug | PR | Failure | Next step |", "|---|---|---|---|---|"];
  return page(
    `# Autopilot ${run.id} ${endings[reason]}`,
    totalsLine(totals, run.budget),
    items.length > 0 && [...head, ...items.map(row)].join("\n"),
  );
}
