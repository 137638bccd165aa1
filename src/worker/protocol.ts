import { z } from "zod";
import type { SandboxSpec } from "../sandbox/sandbox.ts";

// The worker imports only types from here, so it never loads zod.

export interface ToolCall {
  id: string;
  name: string;
  input: unknown;
}

export interface Assignment {
  sandbox?: SandboxSpec;
  wantPatch: boolean;
  commandMs: number;
}

const toolOutput = z.object({ text: z.string(), failed: z.boolean() });
export type ToolOutput = z.output<typeof toolOutput>;

/** After its assignment, the worker speaks and the parent answers, one message at a time. */
export const fromWorker = z.discriminatedUnion("type", [
  /** Asks for the model's next turn, with the output of the calls that the worker ran. */
  z.object({ type: z.literal("turn"), outputs: z.record(z.string(), toolOutput) }),
  /** Asks the parent to run one of the last turn's calls. */
  z.object({ type: z.literal("call"), id: z.string() }),
  z.object({ type: z.literal("done"), patch: z.string() }),
  z.object({ type: z.literal("failed"), noSandbox: z.boolean(), message: z.string() }),
]);
export type FromWorker = z.output<typeof fromWorker>;

export interface Answers {
  turn: { calls: ToolCall[] };
  call: { finished: boolean };
  done: never;
  failed: never;
}
