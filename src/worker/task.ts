import type { z } from "zod";
import type { Role } from "../config/settings.ts";
import type { Meter } from "../model/meter.ts";
import type { SandboxSpec } from "../sandbox/sandbox.ts";
import type { Image } from "../workshop/contract.ts";

/** A tool that runs in the parent. What it throws goes to the model as an error, so say how to recover. */
export interface HostTool {
  name: string;
  description: string;
  input: z.ZodType;
  run(input: unknown): Promise<string | { text: string; images: Image[] }>;
}

export interface Task<T> {
  role: Role;
  text: string;
  images?: Image[];
  /** Without it the model gets no shell and no editor. */
  sandbox?: SandboxSpec;
  hostTools?: HostTool[];
  /** The finish tool's input: an object schema. */
  finish: z.ZodType<T>;
  meter: Meter;
  signal?: AbortSignal;
  wantPatch?: boolean;
  progress?: (line: string) => void;
}

/** The task ran out of steps or time, its process died, or the model refused or never finished. */
export class WorkerFailed extends Error {}
