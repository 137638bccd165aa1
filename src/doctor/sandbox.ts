import type { Settings, SettingsWith } from "../config/settings.ts";
import { oneLine } from "../platform/text.ts";
import { Checkouts } from "../proof/checkouts.ts";
import { Folders, removeTree } from "../proof/folders.ts";
import type { Repository } from "../repository/repository.ts";
import { sandboxSpec } from "../sandbox/policy.ts";
import { openSandbox } from "../sandbox/sandbox.ts";
import { check, type Finding, type Verdict } from "./finding.ts";

/** Rule 18. A bot without workers runs no commands itself, so it can do without. */
export function checkSandbox(settings: Settings): Promise<Finding> {
  const look = async (): Promise<Verdict> => {
    await trySandbox(settings);
    return ["ok", "A command ran inside bubblewrap."];
  };
  return check("Sandbox", look, settings.workers > 0 ? "unsafe" : "warn");
}

export async function trySandbox(settings: Settings): Promise<void> {
  const dir = await new Folders(settings.dataDir).create();
  try {
    await (await openSandbox(sandboxSpec(settings, dir))).close();
  } finally {
    await removeTree(dir);
  }
}

export async function baseline(
  repository: Repository,
  settings: SettingsWith<"project">,
  commit: string,
): Promise<Verdict> {
  const { green, runs } = await new Checkouts(repository, settings).baseline(commit);
  const at = `in the sandbox at ${commit.slice(0, 7)}`;
  const last = runs.at(-1);
  if (green || !last) return ["ok", `Passed ${at}: ${runs.map(({ command }) => command).join("; ")}`];
  return [
    "fail",
    `\`${last.command}\` ended with code ${last.exitCode} ${at}. Mend the project's commands, or list its tools in sandbox.read. Its last words: ${oneLine(last.output.slice(-400), 400)}`,
  ];
}
