import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { loadConfig } from "../../src/config/load.ts";
import { Checkouts } from "../../src/proof/checkouts.ts";
import { removeTree } from "../../src/proof/folders.ts";
import { Repository } from "../../src/repository/repository.ts";

/** Path to content. Null removes the file. */
export type Files = Record<string, string | Buffer | null>;

/** A shell project, because it runs in milliseconds. `add` is wrong unless its second number is 0. */
export const sums = {
  files: {
    "src/add.sh": "add() { echo $(($1 - $2)); }\n",
    "test/zero.sh": '. src/add.sh\n[ "$(add 2 0)" = 2 ]\n',
  },
  command: 'for t in test/*.sh; do sh "$t" || { echo "FAIL $t"; exit 1; }; done; echo PASS',
  test: { "test/add.sh": '. src/add.sh\n[ "$(add 2 3)" = 5 ]\n' },
  fix: { "src/add.sh": "add() { echo $(($1 + $2)); }\n" },
};

export function git(dir: string, ...args: string[]): string {
  const identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"];
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: "/dev/null" };
  return execFileSync("git", [...identity, ...args], { cwd: dir, env, encoding: "utf8", stdio: "pipe" });
}

/** A folder that goes when the current test ends. */
export function scratch(): string {
  const dir = mkdtempSync(join(tmpdir(), "bugbot-test-"));
  onTestFinished(() => removeTree(dir));
  return dir;
}

export function write(dir: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    if (content === null) rmSync(join(dir, path));
    else writeFileSync(join(dir, path), content);
  }
}

/** A real git repository on the branch main. */
export function makeRepo(files: Files = sums.files, dir = join(scratch(), "repo")) {
  mkdirSync(dir, { recursive: true });
  git(dir, "init", "-q", "-b", "main");
  const commit = (changes: Files, message = "Change"): string => {
    write(dir, changes);
    git(dir, "add", "-A");
    git(dir, "commit", "-q", "--allow-empty", "-m", message);
    return git(dir, "rev-parse", "HEAD").trim();
  };
  /** The patch that makes these changes to HEAD. `more` can add what content cannot express, such as a link. */
  const patch = (changes: Files, more?: (dir: string) => void): string => {
    write(dir, changes);
    more?.(dir);
    git(dir, "add", "-A", "-f");
    const diff = git(dir, "diff", "--cached", "--binary");
    git(dir, "reset", "-q", "--hard");
    return diff;
  };
  return { dir, base: commit(files, "Start"), commit, patch };
}

/** A repository, a settings file in a folder beside it, and the bot's clone and checkouts. Call it inside a test. */
export async function makeProject(o: { files?: Files; project?: object; settings?: object } = {}) {
  const root = scratch();
  const repo = makeRepo(o.files, join(root, "repo"));
  const config = join(root, "bot/bugbot.yaml");
  write(root, { "bot/bugbot.yaml": stringify({ project: { test: sums.command, ...o.project }, ...o.settings }) });
  const { settings } = loadConfig(config, ["project"]);
  const repository = await Repository.open(join(settings.dataDir, "clone.git"), { url: repo.dir });
  await repository.fetchHead();
  return { ...repo, root, config, settings, repository, checkouts: new Checkouts(repository, settings) };
}
