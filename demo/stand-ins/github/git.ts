import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { execa } from "execa";

export type MergeMethod = "merge" | "squash" | "rebase";
/** Null deletes the file. */
export type Files = Record<string, string | null>;

export const gitEnv: Record<string, string | undefined> = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_AUTHOR_NAME: "Maintainer",
  GIT_AUTHOR_EMAIL: "maintainer@example.invalid",
  GIT_COMMITTER_NAME: "GitHub",
  GIT_COMMITTER_EMAIL: "noreply@example.invalid",
};

type Extra = { env?: Record<string, string>; input?: string; stripFinalNewline?: boolean };

async function git(cwd: string, args: string[], extra: Extra = {}): Promise<string> {
  return (await execa("git", args, { cwd, ...extra, extendEnv: false, env: { ...gitEnv, ...extra.env } })).stdout;
}

/** A repository as the server keeps it. */
export class BareRepository {
  readonly dir: string;

  constructor(dir: string) {
    this.dir = dir;
  }

  git(args: string[], extra?: Extra): Promise<string> {
    return git(this.dir, args, extra);
  }

  /** Fills a new repository from a repository's HEAD and tags, or from plain files. Returns the default branch. */
  async seed(from: string): Promise<string> {
    const source = resolve(from);
    const isRepository = existsSync(join(source, ".git")) || existsSync(join(source, "HEAD"));
    const branch = (isRepository && (await git(source, ["branch", "--show-current"]))) || "main";
    await mkdir(this.dir, { recursive: true });
    await this.git(["init", "--bare", "--template=", `--initial-branch=${branch}`]);
    if (isRepository) {
      await this.git(["fetch", "--update-shallow", "--tags", source, `HEAD:refs/heads/${branch}`]);
    } else {
      const env = { GIT_DIR: this.dir, GIT_WORK_TREE: source };
      await git(source, ["add", "--all"], { env });
      await git(source, ["commit", "--allow-empty", "--message=Start"], { env });
    }
    return branch;
  }

  /** Names under `prefix`, each with its commit. */
  async refs(prefix: string = "refs/heads/"): Promise<Map<string, string>> {
    const lines = await this.git(["for-each-ref", "--format=%(refname) %(objectname)", prefix]);
    return new Map(
      [...lines.matchAll(/^(\S+) (\S+)$/gm)].map(([, ref = "", sha = ""]) => [ref.slice(prefix.length), sha]),
    );
  }

  async commit(o: { branch: string; parent: string; files: Files; message: string; author: string }): Promise<string> {
    const env = { GIT_INDEX_FILE: join(this.dir, `index-${randomUUID()}`), GIT_AUTHOR_NAME: o.author };
    await this.git(["read-tree", o.parent], { env });
    let entries = "";
    for (const [path, input] of Object.entries(o.files)) {
      const blob = input === null ? null : await this.git(["hash-object", "-w", "--stdin"], { input });
      entries += `${blob ? `100644 ${blob}` : `0 ${"0".repeat(40)}`}\t${path}\0`;
    }
    await this.git(["update-index", "-z", "--index-info"], { env, input: entries });
    const tree = await this.git(["write-tree"], { env });
    const commit = await this.git(["commit-tree", tree, "-p", o.parent], { env, input: o.message });
    await this.git(["update-ref", `refs/heads/${o.branch}`, commit]);
    return commit;
  }

  async contains(tip: string, commit: string): Promise<boolean> {
    return (await this.git(["rev-list", "--count", `${tip}..${commit}`])) === "0";
  }

  /** The commit that a merge gives, or null on a conflict. No branch moves. */
  async merged(o: { base: string; head: string; method: MergeMethod; message: string }): Promise<string | null> {
    // A scratch clone, since merging without a work tree needs git 2.38.
    const work = join(this.dir, `merge-${randomUUID()}`);
    const steps: Record<MergeMethod, string[][]> = {
      merge: [["merge", "--no-ff", "-m", o.message, o.head]],
      squash: [
        ["merge", "--squash", o.head],
        ["commit", "--allow-empty", "-m", o.message],
      ],
      rebase: [["cherry-pick", `${o.base}..${o.head}`]],
    };
    try {
      await this.git(["clone", "--shared", "--no-checkout", ".", work]);
      await git(work, ["fetch", "origin", "refs/pull/*:refs/pull/*"]);
      await git(work, ["checkout", "--detach", o.base]);
      try {
        for (const step of steps[o.method]) await git(work, step);
      } catch (error) {
        if (await git(work, ["ls-files", "--unmerged"])) return null;
        throw error;
      }
      await this.git(["fetch", work, "HEAD"]);
      return await git(work, ["rev-parse", "HEAD"]);
    } finally {
      await rm(work, { recursive: true, force: true });
    }
  }
}
