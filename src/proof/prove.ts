import { clip } from "../platform/text.ts";
import { absent } from "../repository/trees.ts";
import type { Checkouts } from "./checkouts.ts";
import { type CommandRun, runCommands } from "./commands.ts";
import { clearReport, type Report, readReport } from "./junit.ts";
import { measure, type Refusal, type Size, type Submission } from "./measure.ts";

export type { CommandRun, Size };

export interface Proof {
  outcome: "proven" | Refusal["outcome"] | "baseline-red" | "test-not-red" | "still-red";
  detail: string;
  base: string;
  tree: string | null;
  files: string[];
  size: Size;
  /** The test command with only the patch's tests. With `baseline-red`, the command that failed on the base. */
  red: CommandRun | null;
  /** The checks and the test command with the whole patch, up to the first that failed. */
  green: CommandRun[];
  /** A JUnit report showed a test that ran and failed. Otherwise a reviewer must judge that from `red`. */
  redCheckedByReport: boolean;
  /** The patch changes existing tests, and their old versions fail on the patched code. */
  oldTestsFail: boolean;
}

export interface ProofOrder extends Submission {
  signal?: AbortSignal;
  progress?: (line: string) => void;
}

interface Trial {
  runs: CommandRun[];
  last: CommandRun;
  report: Report | null;
}

/** Rule 5: green on the base, red with only the patch's tests, green with the whole patch. Each in a clean copy. */
export async function prove(checkouts: Checkouts, order: ProofOrder): Promise<Proof> {
  const { repository, settings } = checkouts;
  const { checks, test, junitReport } = settings.project;
  const { base, kind, signal, progress } = order;
  progress?.("Measuring the patch");
  const measured = await measure(repository, settings, order);
  const { tree, files, size } = measured;
  const found: Omit<Proof, "outcome" | "detail"> = {
    ...{ base, tree, files, size },
    ...{ red: null, green: [], redCheckedByReport: false, oldTestsFail: false },
  };
  const end = (outcome: Proof["outcome"], detail: string): Proof => ({ outcome, detail, ...found });
  if (measured.refusal) return end(measured.refusal.outcome, measured.refusal.detail);
  const { tests, code } = measured.halves;

  progress?.("Checking that the base is green");
  const baseline = await checkouts.baseline(base, signal);
  const broken = baseline.runs.find(({ exitCode }) => exitCode !== 0);
  if (broken) {
    found.red = broken;
    return end("baseline-red", `Without the patch, ${failure(broken)} Mend that first.${missingToolHint(broken)}`);
  }

  progress?.("Running the patch's tests without the rest of it");
  const red = await trial(checkouts, order, await repository.trees.with(base, tests), [test]);
  found.red = red.last;
  if (red.last.exitCode === 0) {
    return end("test-not-red", "The patch's tests pass without the rest of it. Write a test that fails on the base.");
  }
  const failing = red.report?.failed ?? [];
  found.redCheckedByReport = failing.length > 0;
  // A feature's test may well import what does not exist yet.
  if (junitReport && kind === "bug" && failing.length === 0) {
    const detail = `With only the patch's tests, ${failure(red.last)} But ${junitReport} shows no test that ran and failed.`;
    return end("test-not-red", `${detail} The test must load on the base, and then fail.`);
  }
  // Running the same tree again could only turn green by luck.
  if (code.length === 0) return end("still-red", "The patch changes only tests, and they fail. Add the fix.");

  progress?.("Running the checks and tests with the whole patch");
  const green = await trial(checkouts, order, measured.tree, [...checks, test]);
  found.green = green.runs;
  if (green.last.exitCode !== 0) return end("still-red", `With the whole patch, ${failure(green.last)}`);
  const passed = new Set(green.report?.passed);
  if (failing.length > 0 && !failing.some((name) => passed.has(name))) {
    const names = clip(failing.join(", "), 300);
    return end("still-red", `With the whole patch, ${junitReport} does not show the failing tests passing: ${names}`);
  }

  if (tests.some(({ oldMode }) => oldMode !== absent)) {
    progress?.("Running the base's own tests on the patched code");
    const old = await trial(checkouts, order, await repository.trees.with(base, code), [test]);
    found.oldTestsFail = old.last.exitCode !== 0;
  }
  const caveat = found.oldTestsFail ? " It changes existing tests, and their old versions fail on the new code." : "";
  return end("proven", `The patch's tests fail without the rest of it, and pass with it.${caveat}`);
}

async function trial(checkouts: Checkouts, order: ProofOrder, tree: string, commands: string[]): Promise<Trial> {
  const { project } = checkouts.settings;
  const { base, signal } = order;
  const { spec, dispose } = await checkouts.open(base, { tree, signal });
  try {
    if (project.junitReport) await clearReport(spec, project.junitReport, signal);
    const runs = await runCommands(spec, commands, project, signal);
    const report = project.junitReport ? await readReport(spec, project.junitReport, signal) : null;
    return { runs, last: runs.at(-1) as CommandRun, report };
  } finally {
    await dispose();
  }
}

function failure({ command, exitCode, output }: CommandRun): string {
  const limit = /\[Stopped: (.*)\]$/.exec(output.slice(-200))?.[1];
  return `\`${command}\` ${limit ? `was stopped: ${limit}` : `ends with exit code ${exitCode}.`}`;
}

function missingToolHint({ exitCode }: CommandRun): string {
  return exitCode === 127
    ? " A program was not found: install it in project.setup, or add its folder to sandbox.read."
    : "";
}
