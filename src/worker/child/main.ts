// A worker process: it does one task and ends. It has no key, so each model turn is a request to its parent.
import { once } from "node:events";
import { messageOf } from "../../platform/user-error.ts";
import { openSandbox, SandboxUnavailable } from "../../sandbox/sandbox.ts";
import { takePatch } from "../../sandbox/take-patch.ts";
import type { Answers, Assignment, FromWorker, ToolOutput } from "../protocol.ts";
import { sandboxTools, type Tool } from "./tools.ts";

async function tell<M extends FromWorker>(message: M): Promise<Answers[M["type"]]> {
  process.send?.(message);
  return (await once(process, "message"))[0];
}

async function loop(tools: Map<string, Tool>): Promise<void> {
  let outputs: Record<string, ToolOutput> = {};
  while (true) {
    const { calls } = await tell({ type: "turn", outputs });
    outputs = {};
    for (const { id, name, input } of calls) {
      const tool = tools.get(name);
      if (tool) outputs[id] = await tool(input);
      else if ((await tell({ type: "call", id })).finished) return;
    }
  }
}

async function work({ sandbox: spec, wantPatch, commandMs }: Assignment): Promise<string> {
  const sandbox = spec && (await openSandbox(spec));
  try {
    await loop(sandbox ? sandboxTools(sandbox, commandMs) : new Map());
    return sandbox && wantPatch ? await takePatch(sandbox) : "";
  } finally {
    await sandbox?.close();
  }
}

// The channel closes however the parent ends. This process leads its own group.
process.on("disconnect", (): boolean => process.kill(-process.pid, "SIGKILL"));

const [assignment] = await once(process, "message");
await tell(
  await work(assignment).then(
    (patch): FromWorker => ({ type: "done", patch }),
    (error): FromWorker => ({
      type: "failed",
      noSandbox: error instanceof SandboxUnavailable,
      message: messageOf(error),
    }),
  ),
);
