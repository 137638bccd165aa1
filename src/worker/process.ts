import { type ChildProcess, fork } from "node:child_process";
import { packagePath } from "../platform/package-path.ts";

/** One worker process, from its start as a spare to its end. */
export class WorkerProcess {
  readonly child: ChildProcess;
  /** Resolves with how it ended. */
  readonly ended: Promise<string>;

  constructor() {
    // Its own process group lets one signal end all that it started, and keeps a Ctrl-C for the parent to handle.
    this.child = fork(packagePath("dist", "src", "worker", "child", "main.js"), {
      env: {},
      execArgv: [],
      cwd: "/",
      detached: true,
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    this.ended = new Promise((resolve): void => {
      this.child.on("error", (error: Error): void => resolve(error.message));
      this.child.once("exit", (code: number | null, signal: string | null): void => {
        this.#killGroup();
        resolve(signal ?? `exit code ${code}`);
      });
    });
    // A spare must not keep its parent running.
    this.child.unref();
    this.child.channel?.unref();
  }

  async end(): Promise<void> {
    this.child.ref();
    this.child.kill("SIGKILL");
    await this.ended;
  }

  #killGroup(): void {
    try {
      process.kill(-Number(this.child.pid), "SIGKILL");
    } catch {
      // The group is empty already.
    }
  }
}
