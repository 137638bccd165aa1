import { stripVTControlCharacters } from "node:util";
import { storable } from "../platform/text.ts";
import { runConfined, type SandboxSpec } from "../sandbox/sandbox.ts";

export interface CommandRun {
  command: string;
  exitCode: number;
  output: string;
}

/** Runs the project's own commands in turn, up to the first that fails. */
export async function runCommands(
  spec: SandboxSpec,
  commands: string[],
  project: { testTimeoutSeconds: number },
  signal?: AbortSignal,
): Promise<CommandRun[]> {
  const runs: CommandRun[] = [];
  const options = { timeoutMs: project.testTimeoutSeconds * 1000, signal };
  for (const command of commands) {
    // Without pipefail, `npm test | tee log` would always be green.
    const { exitCode, output } = await runConfined(spec, `set -o pipefail; ${command}`, options);
    runs.push({ command, exitCode, output: storable(stripVTControlCharacters(output)) });
    if (exitCode !== 0) break;
  }
  return runs;
}
