import { once } from "node:events";
import type { Duplex, Readable } from "node:stream";
import { UserError } from "../platform/user-error.ts";
import { launch } from "./launch.ts";
import type { SandboxSpec } from "./spec.ts";
import { passedLimit } from "./usage.ts";

export type { SandboxSpec };

export interface Ran {
  /** 124 after a timeout, 137 when another limit stopped the command. */
  exitCode: number;
  /** Standard output and error together. Past `maxOutput` bytes, both ends are kept and the middle is cut. */
  output: string;
  timedOut: boolean;
}

export interface RunOptions {
  timeoutMs: number;
  stdin?: string | Uint8Array;
  maxOutput?: number;
  signal?: AbortSignal;
}

export interface Sandbox {
  /** Runs bash in the checkout's root. Files last from one command to the next; processes do not. */
  run(command: string, options: RunOptions): Promise<Ran>;
  close(): Promise<void>;
}

export class SandboxUnavailable extends UserError {}

const defaultMaxOutput = 30_000;
const watchEveryMs = 50;
const remedy =
  "Install bubblewrap 0.6 or later (`sudo apt install bubblewrap`) and allow it to make user namespaces. " +
  "Ubuntu 24.04 and Docker forbid them by default; docs/proof.md says what to change.";

export async function openSandbox(spec: SandboxSpec): Promise<Sandbox> {
  const closing = new AbortController();
  const running = new Set<Promise<Ran>>();
  const sandbox: Sandbox = {
    run(command: string, options: RunOptions): Promise<Ran> {
      const signal = AbortSignal.any([closing.signal, ...(options.signal ? [options.signal] : [])]);
      const ran = runConfined(spec, command, { ...options, signal }).finally(() => running.delete(ran));
      running.add(ran);
      return ran;
    },
    async close(): Promise<void> {
      closing.abort(new Error("The sandbox is closed."));
      await Promise.allSettled(running);
    },
  };
  await sandbox.run(":", { timeoutMs: 60_000 });
  return sandbox;
}

/** One command in fresh namespaces. When it ends or is stopped, the kernel ends all that it started. */
export async function runConfined(spec: SandboxSpec, command: string, options: RunOptions): Promise<Ran> {
  const { timeoutMs, stdin, maxOutput = defaultMaxOutput, signal } = options;
  if (process.platform !== "linux") {
    throw new SandboxUnavailable("The sandbox needs Linux. Run bugbot in a Linux virtual machine, or in WSL 2.");
  }
  signal?.throwIfAborted();
  if (command.includes("\0")) return { exitCode: 2, output: "A command cannot hold a NUL byte.", timedOut: false };
  const half = Math.ceil(maxOutput / 2);
  const child = launch(spec, half);
  const control = child.stdio[3] as Duplex;
  const output = gather(child.stdout as Readable);
  const info = gather(child.stdio[4] as Readable);
  let started = false;
  let timedOut = false;
  let reason: string | null = null;

  const stop = (): void => {
    control.destroy();
    child.kill("SIGKILL");
  };
  const deadline = setTimeout(
    () => {
      timedOut = true;
      reason = `it ran for more than ${timeoutMs / 1000} s`;
      stop();
    },
    Math.min(timeoutMs, 2 ** 31 - 1),
  );
  const watch = setInterval(() => {
    const init = /"child-pid": (\d+)\D/.exec(Buffer.concat(info).toString())?.[1];
    if (started && init) reason ??= passedLimit(Number(init), spec);
    if (reason) stop();
  }, watchEveryMs);
  signal?.addEventListener("abort", stop);
  // A command may end without reading its input.
  for (const stream of [control, child.stdin]) stream?.on("error", () => {});
  control.once("data", () => {
    started = true;
    control.write(`${command}\0`);
  });
  child.stdin?.end(stdin);

  const [code] = await once(child, "close").finally(() => {
    clearTimeout(deadline);
    clearInterval(watch);
    signal?.removeEventListener("abort", stop);
  });
  signal?.throwIfAborted();
  const text = bothEnds(Buffer.concat(output), half);
  if (reason) return { exitCode: timedOut ? 124 : 137, output: `${text}\n[Stopped: ${reason}.]`, timedOut };
  if (!started) throw new SandboxUnavailable(`The sandbox cannot start (${text.trim()}). ${remedy}`);
  return { exitCode: code ?? 137, output: text, timedOut };
}

function gather(stream: Readable): Buffer[] {
  const chunks: Buffer[] = [];
  stream.on("data", (chunk: Buffer) => chunks.push(chunk));
  return chunks;
}

function bothEnds(kept: Buffer, half: number): string {
  if (kept.length <= 2 * half) return kept.toString();
  return `${kept.subarray(0, half)}\n[… the middle of the output is cut …]\n${kept.subarray(-half)}`;
}
