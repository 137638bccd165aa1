import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import type { Duplex, Readable } from "node:stream";
import { UserError } from "../platform/user-error.ts";
import { launch } from "./launch.ts";
import { mountArguments } from "./mounts.ts";
import type { SandboxSpec } from "./spec.ts";
import { passedLimit } from "./usage.ts";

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

export class SandboxUnavailable extends UserError {}

const defaultMaxOutput = 30_000;
const watchEveryMs = 50;
const longestStartMs = 10_000;
const remedy =
  "Install bubblewrap 0.6 or later (`sudo apt install bubblewrap`) and allow it to make user namespaces. " +
  "Ubuntu 24.04 and Docker forbid them by default; docs/proof.md says what to change.";

/** A shell in fresh namespaces, for one command. When that ends or is stopped, the kernel ends all that it started. */
export class Shell {
  readonly #spec: SandboxSpec;
  readonly #mounts: string[];
  readonly #child: ChildProcess;
  readonly #control: Duplex;
  readonly #outputLimit: Duplex;
  readonly #output: Buffer[];
  readonly #info: Buffer[];
  readonly #confined: Promise<void>;
  readonly #closed: Promise<unknown[]>;
  #started = false;

  constructor(spec: SandboxSpec) {
    if (process.platform !== "linux") {
      throw new SandboxUnavailable("The sandbox needs Linux. Run bugbot in a Linux virtual machine, or in WSL 2.");
    }
    this.#spec = spec;
    this.#mounts = mountArguments(spec);
    this.#child = launch(spec, this.#mounts);
    const [control, info, outputLimit] = this.#child.stdio.slice(3) as [Duplex, Duplex, Duplex];
    this.#control = control;
    this.#outputLimit = outputLimit.resume();
    this.#output = gather(this.#child.stdout as Readable);
    this.#info = gather(info);
    // A command may end without reading its input.
    for (const stream of [control, outputLimit, this.#child.stdin]) stream?.on("error", () => {});
    this.#confined = new Promise((resolve) => control.once("data", resolve)).then(() => {
      this.#started = true;
    });
    this.#closed = once(this.#child, "close");
    // `run` reports a shell that could not be spawned.
    this.#closed.catch(() => {});
  }

  /** False if it died while it waited, or if something has since appeared on the host that it would have to hide. */
  get usable(): boolean {
    const alive = this.#child.exitCode === null && this.#child.signalCode === null;
    return alive && mountArguments(this.#spec).join("\0") === this.#mounts.join("\0");
  }

  async run(command: string, { timeoutMs, stdin, maxOutput = defaultMaxOutput, signal }: RunOptions): Promise<Ran> {
    if (signal?.aborted || command.includes("\0")) {
      await this.discard();
      signal?.throwIfAborted();
      return { exitCode: 2, output: "A command cannot hold a NUL byte.", timedOut: false };
    }
    const half = Math.ceil(maxOutput / 2);
    let timedOut = false;
    let reason: string | null = null;

    const deadline = setTimeout(
      () => {
        timedOut = true;
        reason = `it ran for more than ${timeoutMs / 1000} s`;
        this.#stop();
      },
      Math.min(timeoutMs, 2 ** 31 - 1),
    );
    const watch = setInterval(() => {
      const init = /"child-pid": (\d+)\D/.exec(Buffer.concat(this.#info).toString())?.[1];
      if (this.#started && init) reason ??= passedLimit(Number(init), this.#spec);
      if (reason) this.#stop();
    }, watchEveryMs);
    signal?.addEventListener("abort", this.#stop);
    this.#outputLimit.write(`${half}\n`);
    this.#confined.then(() => this.#control.write(`${command}\0`));
    this.#child.stdin?.end(stdin);

    const [code] = await this.#closed.finally(() => {
      clearTimeout(deadline);
      clearInterval(watch);
      signal?.removeEventListener("abort", this.#stop);
    });
    signal?.throwIfAborted();
    const text = bothEnds(Buffer.concat(this.#output), half);
    if (reason) return { exitCode: timedOut ? 124 : 137, output: `${text}\n[Stopped: ${reason}.]`, timedOut };
    if (!this.#started) throw new SandboxUnavailable(`The sandbox cannot start (${text.trim()}). ${remedy}`);
    return { exitCode: (code as number | null) ?? 137, output: text, timedOut };
  }

  /** Ends a shell that was given no command. */
  async discard(): Promise<void> {
    this.#outputLimit.destroy();
    this.#stop();
    await this.#closed.catch(() => {});
  }

  /** Killed in mid-start, bubblewrap leaves its child waiting for ever. A shell that can get no command ends by itself. */
  readonly #stop = (): void => {
    const kill = (): boolean => this.#child.kill("SIGKILL");
    this.#control.destroy();
    if (this.#started) kill();
    else setTimeout(kill, longestStartMs).unref();
  };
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
