import { createReadStream, existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { screen } from "../guard/guard.ts";
import { maskTokens } from "../guard/mask.ts";
import { ModelDown, NoVerdict } from "../model/errors.ts";
import { memoryMeter, OverBudget } from "../model/meter.ts";
import { Model } from "../model/model.ts";
import { interruption } from "../platform/interruption.ts";
import { dollars, firstLine, oneLine } from "../platform/text.ts";
import { messageOf, UserError } from "../platform/user-error.ts";
import { reportsLength } from "../workshop/briefing.ts";
import type { Brief, Diagnosis } from "../workshop/contract.ts";
import type { Controls } from "../workshop/job.ts";
import { receipt } from "../workshop/receipt.ts";
import { type Attempt, type Result, Workshop } from "../workshop/workshop.ts";
import { openLocalRepo } from "./local-repo.ts";

interface Options {
  repo: string;
  config?: string;
  out?: string;
  json?: boolean;
}

/** Where a report can end before there is an attempt. */
interface Stop {
  outcome: Exclude<Diagnosis["outcome"], "mechanical"> | "flagged" | "human-review-required" | "interrupted";
  detail: string;
}

export default async function fixCommand(options: Options, given: string): Promise<number> {
  const report = maskTokens(await readReport(given));
  const { repository, settings, secrets, base } = await openLocalRepo(options);
  const model = new Model(settings, secrets);
  const out = resolve(options.out ?? join(settings.dataDir, "fixes", new Date().toISOString().replaceAll(":", "-")));
  await mkdir(out, { recursive: true }).catch((error: unknown): never => {
    throw new UserError(`${messageOf(error)}. Pass a writable folder to --out.`);
  });

  const meter = memoryMeter(settings.limits.ticketDollars);
  const controls = { meter, signal: interruption(), progress: (line: string): void => console.error(printable(line)) };
  const workshop = new Workshop({ settings, model, repository });
  const ending = await carry(workshop, model, base, report, controls).finally(() => workshop.close());
  await workshop.checkouts.sweep();

  const usd = meter.spent();
  const save = async (name: string, text: string): Promise<string> => {
    await writeFile(join(out, name), text);
    return join(out, name);
  };
  const proven = ending.outcome === "proven";
  // A patch that stopped at a cap or a review is kept too, under a name that says so.
  const patchFile =
    "patch" in ending && ending.patch ? await save(proven ? "fix.patch" : "held.patch", ending.patch) : null;
  const receiptFile = proven ? await save("receipt.md", receipt(ending, usd)) : null;
  const footer = [
    patchFile && `Patch    ${patchFile}`,
    receiptFile && `Receipt  ${receiptFile}`,
    `Cost     ${dollars(usd)}`,
  ];
  const summary = printable(`${describe(ending)}\n\n${footer.filter(Boolean).join("\n")}`);
  console.log(options.json ? JSON.stringify({ ...ending, patchFile, receiptFile, usd }, null, 2) : summary);
  return proven ? 0 : 1;
}

async function carry(
  workshop: Workshop,
  model: Model,
  base: string,
  text: string,
  controls: Controls,
): Promise<Attempt | Stop> {
  const baseline = await workshop.carryOut({ task: "baseline", base }, controls);
  if (baseline.type !== "baseline" || !baseline.green) return endingOf(baseline);
  const stop = await screened(model, text, controls);
  if (stop) return stop;

  const reports = [{ author: "a user", text, images: [] }];
  const brief: Brief = {
    kind: "bug",
    summary: oneLine(firstLine(text.trim()), 100),
    reports,
    decisions: [],
    guidance: [],
  };
  const diagnosed = await workshop.carryOut({ task: "diagnose", base, brief, wide: false }, controls);
  if (diagnosed.type !== "diagnosis" || !fixable(diagnosed.diagnosis)) return endingOf(diagnosed);
  const { diagnosis } = diagnosed;
  controls.progress?.(`Found: ${diagnosis.finding}`);
  const fix = { brief, diagnosis, onlyPart: null, previousPatch: null, feedback: [], capLifted: false };
  return endingOf(await workshop.carryOut({ task: "fix", base, fix }, controls));
}

async function screened(model: Model, text: string, { meter, progress }: Controls): Promise<Stop | null> {
  progress?.("Screening the report");
  try {
    const verdict = await screen(model, meter, { source: "bug report", text });
    return verdict.flagged ? { outcome: "flagged", detail: `${verdict.move}. ${verdict.reason}` } : null;
  } catch (error) {
    if (!(error instanceof ModelDown || error instanceof NoVerdict || error instanceof OverBudget)) throw error;
    return { outcome: "interrupted", detail: `The guard could not screen the report. ${error.message}` };
  }
}

/** Rule 9. */
function fixable({ outcome, severity, sensitive }: Diagnosis): boolean {
  return outcome === "mechanical" && !sensitive && (severity === "P2" || severity === "P3");
}

function endingOf(result: Result): Attempt | Stop {
  switch (result.type) {
    case "attempt":
      return result.attempt;
    case "baseline":
      return { outcome: "baseline-red", detail: result.detail };
    case "reproduction":
      throw new Error("No order here asks for a reproduction.");
    case "interrupted": {
      const next = result.reason === "ticket" ? " Raise limits.ticketDollars to go further." : "";
      return { outcome: "interrupted", detail: result.detail + next };
    }
    case "diagnosis":
      return stopAt(result.diagnosis);
  }
}

function stopAt({ outcome, severity, sensitive, finding, evidence, questions, playerReply }: Diagnosis): Stop {
  const why = sensitive ? "It touches payments, auth, permissions or other users' data" : `It is ${severity}`;
  const asked = questions.map(({ text, options }) =>
    [text, ...options.map((o) => `- ${o.label}: ${o.impact}`)].join("\n"),
  );
  const parts = [
    outcome === "mechanical" ? `${finding} ${why}, so a person must fix it.` : finding,
    evidence,
    ...asked,
    outcome === "needs-info" && playerReply?.replaceAll("{player}", "reporter"),
  ];
  return {
    outcome: outcome === "mechanical" ? "human-review-required" : outcome,
    detail: parts.filter(Boolean).join("\n\n"),
  };
}

function describe(ending: Attempt | Stop): string {
  if (ending.outcome !== "proven") return `${ending.outcome}: ${ending.detail}`;
  const { writeUp, risk } = ending;
  const lines = [`Cause    ${writeUp.cause}`, `Change   ${writeUp.change}`, `Risk     ${risk.verdict}. ${risk.reason}`];
  return `proven: ${writeUp.title}\n\n${lines.join("\n")}`;
}

/** A model's words and a test's output must not drive the terminal. */
function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "");
}

async function readReport(given: string): Promise<string> {
  // One word with a slash or an ending is a file's name, mistyped or not.
  const isFile = existsSync(given) || /^\S*(\/\S*|\.\w{1,4})$/.test(given);
  let text = "";
  try {
    const source =
      given === "-" ? process.stdin.setEncoding("utf8") : isFile ? createReadStream(given, "utf8") : [given];
    for await (const chunk of source) {
      text += chunk;
      if (text.length > reportsLength) break;
    }
  } catch (error) {
    throw new UserError(`Cannot read the report: ${messageOf(error)}. Pass its text, a file, or - for standard input.`);
  }
  if (text.length > reportsLength) throw new UserError(`The report is over ${reportsLength} characters. Shorten it.`);
  if (!text.trim()) throw new UserError("The report is empty. Say what happened, and what should have happened.");
  return text;
}
