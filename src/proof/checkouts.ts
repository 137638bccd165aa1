import { existsSync } from "node:fs";
import { readFile, rename, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { SettingsWith } from "../config/settings.ts";
import { digest } from "../platform/digest.ts";
import { UserError } from "../platform/user-error.ts";
import type { Repository } from "../repository/repository.ts";
import { BadPatch } from "../repository/trees.ts";
import { sandboxSpec } from "../sandbox/policy.ts";
import { type RunOptions, runConfined, type SandboxSpec } from "../sandbox/sandbox.ts";
import { diskShortage } from "../sandbox/usage.ts";
import { afterSetup, becomeTree, beforeSetup, commonStrays, copyBase, listStrays } from "./checkout-scripts.ts";
import { type CommandRun, runCommands } from "./commands.ts";
import { Folders, removeTree } from "./folders.ts";
import { SharedRuns } from "./shared-runs.ts";

export interface Baseline {
  green: boolean;
  /** Setup, checks and test, up to the first that failed. */
  runs: CommandRun[];
}

export interface Checkout {
  spec: SandboxSpec;
  /** False when the patch no longer applies. The checkout is then the plain base. */
  applied: boolean;
  dispose(): Promise<void>;
}

interface Verdict extends Baseline {
  at: number;
  /** Gitignore lines for what the checks and tests left behind. */
  strays: string;
}

export class SetupFailed extends UserError {
  readonly run: CommandRun;

  constructor(run: CommandRun) {
    super(`project.setup (\`${run.command}\`) ended with exit code ${run.exitCode}:\n${run.output}`);
    this.run = run;
  }
}

/** A red baseline may be a flaky test or a full disk, so it gets another chance. */
const redMemoryMs = 5 * 60_000;

/** Prepares each base commit once, and hands out private copies of it. */
export class Checkouts {
  readonly repository: Repository;
  readonly settings: SettingsWith<"project">;
  readonly #folders: Folders;
  readonly #preparing = new SharedRuns<void>();
  readonly #judging = new SharedRuns<Verdict>();
  readonly #red = new Map<string, Verdict>();

  constructor(repository: Repository, settings: SettingsWith<"project">) {
    this.repository = repository;
    this.settings = settings;
    this.#folders = new Folders(settings.dataDir);
  }

  async baseline(base: string, signal?: AbortSignal): Promise<Baseline> {
    try {
      const { green, runs } = await this.#judging.join(
        base,
        signal,
        async (shared) => (await this.#remembered(base)) ?? this.#judge(base, shared),
      );
      return { green, runs };
    } catch (error) {
      if (error instanceof SetupFailed) return { green: false, runs: [error.run] };
      throw error;
    }
  }

  /** A private copy of the base after setup, with a patch applied or turned into a given tree. Throws SetupFailed. */
  async open(base: string, o: { patch?: string; tree?: string; signal?: AbortSignal } = {}): Promise<Checkout> {
    const { signal } = o;
    await this.#preparing.join(base, signal, (shared) => this.#prepare(base, shared));
    const tree = o.patch ? await this.#treeOf(base, o.patch) : o.tree;
    const from = this.#baseDir(base);
    const report = this.settings.project.junitReport?.replace(/^(\.\/)?/, "/");
    const strays = ["", ...commonStrays, report, (await this.#remembered(base))?.strays].join("\n");
    const dir = await this.#folders.create();
    const dispose = (): Promise<void> => removeTree(dir);
    try {
      const spec = this.#spec(base, dir);
      const copier = { ...spec, read: [...spec.read, from], env: { ...spec.env, BUGBOT_FROM: from } };
      const script = tree ? `${copyBase(strays)} && ${becomeTree(tree)}` : copyBase(strays);
      await this.#chore(copier, script, { stdin: tree && (await this.repository.trees.pack(base, tree)), signal });
      return { spec, applied: !o.patch || tree !== undefined, dispose };
    } catch (error) {
      await dispose();
      throw error;
    }
  }

  /** Removes the copies of dead processes, and all but the newest few bases. */
  sweep(): Promise<void> {
    return this.#folders.sweep();
  }

  async #prepare(base: string, signal: AbortSignal): Promise<void> {
    const ready = this.#baseDir(base);
    if (existsSync(ready)) return utimes(ready, new Date(), new Date());
    const dir = await this.#folders.create();
    try {
      const spec = this.#spec(base, dir);
      await this.repository.checkOut(base, join(dir, "project"));
      await this.#chore(spec, beforeSetup, { signal });
      await writeFile(join(dir, "setup.json"), JSON.stringify(await this.#setUp(spec, signal)));
      await removeTree(join(dir, "tmp"));
      await rename(dir, ready).catch((error: unknown) => {
        // Another process prepared the same base first.
        if (!existsSync(ready)) throw error;
      });
    } finally {
      if (existsSync(dir)) await removeTree(dir);
    }
  }

  async #setUp(spec: SandboxSpec, signal: AbortSignal): Promise<CommandRun[]> {
    const { setup: command, setupTimeoutSeconds } = this.settings.project;
    if (!command) return [];
    // The proxy is large, and most commands never need it.
    const { runWithHosts } = await import("../sandbox/setup-network.ts");
    const options = { timeoutMs: setupTimeoutSeconds * 1000, signal };
    const { exitCode, output } = await runWithHosts(spec, this.settings.sandbox.setupHosts, command, options);
    if (exitCode !== 0) throw new SetupFailed({ command, exitCode, output });
    await this.#chore(spec, afterSetup, { signal });
    return [{ command, exitCode, output }];
  }

  async #judge(base: string, signal: AbortSignal): Promise<Verdict> {
    const { project } = this.settings;
    const { spec, dispose } = await this.open(base, { signal });
    try {
      const setup: CommandRun[] = JSON.parse(await readFile(join(this.#baseDir(base), "setup.json"), "utf8"));
      const runs = await runCommands(spec, [...project.checks, project.test], project, signal);
      const { output: strays } = await runConfined(spec, listStrays, { timeoutMs: 60_000, maxOutput: 1e6, signal });
      const verdict = { green: runs.at(-1)?.exitCode === 0, runs: [...setup, ...runs], strays, at: Date.now() };
      if (!verdict.green) this.#red.set(base, verdict);
      // A long test run can outlast its base.
      else if (existsSync(this.#baseDir(base))) {
        await writeFile(join(spec.dir, "green.json"), JSON.stringify(verdict), { flush: true });
        await rename(join(spec.dir, "green.json"), this.#greenFile(base));
      }
      return verdict;
    } finally {
      await dispose();
    }
  }

  async #remembered(base: string): Promise<Verdict | undefined> {
    for (const [commit, { at }] of this.#red) if (Date.now() - at > redMemoryMs) this.#red.delete(commit);
    const file = this.#greenFile(base);
    return existsSync(file) ? JSON.parse(await readFile(file, "utf8")) : this.#red.get(base);
  }

  async #treeOf(base: string, patch: string): Promise<string | undefined> {
    try {
      return await this.repository.trees.patched(base, patch);
    } catch (error) {
      if (error instanceof BadPatch) return undefined;
      throw error;
    }
  }

  async #chore(spec: SandboxSpec, script: string, options: Omit<RunOptions, "timeoutMs">): Promise<void> {
    // Thrown here, a full disk is the machine's fault. Met in a test run, it would look like the patch's.
    const shortage = diskShortage(spec.dir);
    if (shortage) throw new UserError(`Cannot prepare a checkout: ${shortage}. Free some space, or move dataDir.`);
    const ran = await runConfined(spec, script, { ...options, timeoutMs: 20 * 60_000, maxOutput: 2000 });
    if (ran.exitCode !== 0) throw new Error(`Cannot prepare a checkout: ${ran.output.trim()}`);
  }

  #spec(base: string, dir: string): SandboxSpec {
    const spec = sandboxSpec(this.settings, dir);
    return { ...spec, env: { ...spec.env, BUGBOT_BASE: base } };
  }

  #baseDir(base: string): string {
    const { project, sandbox } = this.settings;
    return this.#folders.base(digest(base, project.setup, sandbox, process.version));
  }

  #greenFile(base: string): string {
    const { checks, test, testTimeoutSeconds } = this.settings.project;
    return join(this.#baseDir(base), `green-${digest(checks, test, testTimeoutSeconds)}.json`);
  }
}
