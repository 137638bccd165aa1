import type { Sandbox } from "../../sandbox/sandbox.ts";
import type { ToolOutput } from "../protocol.ts";
import { edit } from "./editor.ts";
import { type Input, outputLimit, ToolError, textField } from "./input.ts";

export type Tool = (input: unknown) => Promise<ToolOutput>;

export function sandboxTools(sandbox: Sandbox, commandMs: number): Map<string, Tool> {
  return new Map([
    ["bash", tool((input) => bash(sandbox, commandMs, input))],
    ["str_replace_based_edit_tool", tool((input) => edit(sandbox, input))],
  ]);
}

function tool(run: (input: Input) => Promise<string>): Tool {
  return async (input: unknown): Promise<ToolOutput> => {
    try {
      return { text: await run(Object(input)), failed: false };
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      return { text: error.message, failed: true };
    }
  };
}

async function bash(sandbox: Sandbox, timeoutMs: number, input: Input): Promise<string> {
  if (input.restart) return "Done. Each command already gets a new shell, in the checkout's root.";
  const command = textField(input, "command");
  const { output, exitCode, timedOut } = await sandbox.run(command, { timeoutMs, maxOutput: outputLimit });
  if (timedOut) {
    throw new ToolError(`${output}\nRun less at a time, and nothing that waits for ever.`);
  }
  return exitCode === 0 ? output : `${output}\n(exit code ${exitCode})`;
}
