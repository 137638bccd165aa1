import { setImmediate } from "node:timers/promises";
import { type Ran, type RunOptions, SandboxUnavailable, Shell } from "./shell.ts";
import type { SandboxSpec } from "./spec.ts";

export { type Ran, type RunOptions, type SandboxSpec, SandboxUnavailable };

export interface Sandbox {
  /** Runs bash in the checkout's root. Files last from one command to the next; processes do not. */
  run(command: string, options: RunOptions): Promise<Ran>;
  close(): Promise<void>;
}

/** For a series of commands. Making namespaces takes longer than most commands, so the next shell is always ready. */
export async function openSandbox(spec: SandboxSpec): Promise<Sandbox> {
  const closing = new AbortController();
  const running = new Set<Promise<unknown>>();
  const track = <T>(work: Promise<T>): Promise<T> => {
    const tracked = work.finally(() => running.delete(tracked));
    running.add(tracked);
    return tracked;
  };
  let spare: Shell | undefined;
  const sandbox: Sandbox = {
    async run(command: string, options: RunOptions): Promise<Ran> {
      const signal = AbortSignal.any([closing.signal, ...(options.signal ? [options.signal] : [])]);
      const shell = spare?.usable ? spare : new Shell(spec);
      if (spare && spare !== shell) track(spare.discard());
      spare = undefined;
      // Spawning blocks this process, so the command goes first.
      const refill = setImmediate().then(() => {
        if (!closing.signal.aborted) spare ??= new Shell(spec);
      });
      const [ran] = await Promise.all([track(shell.run(command, { ...options, signal })), refill]);
      return ran;
    },
    async close(): Promise<void> {
      closing.abort(new Error("The sandbox is closed."));
      await Promise.allSettled([...running, spare?.discard()]);
    },
  };
  await sandbox.run(":", { timeoutMs: 60_000 }).catch(async (error: unknown) => {
    await sandbox.close();
    throw error;
  });
  return sandbox;
}

/** For one command. */
export async function runConfined(spec: SandboxSpec, command: string, options: RunOptions): Promise<Ran> {
  return new Shell(spec).run(command, options);
}
