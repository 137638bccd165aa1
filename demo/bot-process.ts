import { type ChildProcess, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { createInterface } from "node:readline";
import { packagePath } from "../src/platform/package-path.ts";

/** The unmodified `bugbot` command in a process of its own, with nothing in its environment but what it is given. */
export class BotProcess {
  readonly lines: string[] = [];
  readonly exited: Promise<number | null>;
  readonly #child: ChildProcess;
  readonly #news = new EventEmitter().setMaxListeners(0);

  constructor(
    args: string[],
    cwd: string,
    env: Record<string, string | undefined>,
    cli: string = packagePath("dist/src/cli/main.js"),
  ) {
    this.#child = spawn(process.execPath, [cli, ...args], {
      cwd,
      env: { PATH: process.env.PATH, ...env },
      stdio: ["ignore", "pipe", "pipe"],
    });
    for (const input of [this.#child.stdout, this.#child.stderr]) {
      createInterface({ input: input as NodeJS.ReadableStream }).on("line", (line) => {
        this.lines.push(line);
        this.#news.emit("line");
      });
    }
    this.exited = once(this.#child, "close").then(([code]) => code);
  }

  get pid(): number {
    return this.#child.pid ?? 0;
  }

  /** Resolves once it has printed this text that many times. Rejects with its last words if it ends first. */
  async prints(text: string, times: number = 1): Promise<void> {
    const ended = this.exited.then(() => "ended");
    while (this.lines.filter((line) => line.includes(text)).length < times) {
      if ((await Promise.race([once(this.#news, "line"), ended])) === "ended") {
        throw new Error(`The bot ended:\n${this.lines.slice(-15).join("\n")}`);
      }
    }
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    this.#child.kill(signal);
    await this.exited;
  }
}
