import { createHash } from "node:crypto";
import { existsSync, mkdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { loadConfig } from "../config/load.ts";
import type { Secrets } from "../config/secrets.ts";
import type { SettingsWith } from "../config/settings.ts";
import { messageOf, UserError } from "../platform/user-error.ts";
import { git } from "../repository/git.ts";
import { Repository } from "../repository/repository.ts";
import { within } from "../sandbox/mounts.ts";

export interface LocalRepo {
  /** The top of the user's repository. It is only ever read. */
  root: string;
  /** Its `dataDir` lies outside that repository. */
  settings: SettingsWith<"project">;
  secrets: Secrets;
  repository: Repository;
  /** HEAD. Uncommitted changes play no part. */
  base: string;
}

/** What `bugbot prove` and `bugbot fix` work on: a clone of the repository at `--repo`, and its settings. */
export async function openLocalRepo(options: { repo: string; config?: string }): Promise<LocalRepo> {
  const root = await topOf(resolve(options.repo));
  const usual = ["bugbot.yaml", join(options.repo, "bugbot.yaml"), join(root, "bugbot.yaml")];
  const { settings, secrets } = loadConfig(options.config ?? usual.find(existsSync), ["project"]);
  settings.sandbox.hide.push(root, settings.dataDir);
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "bugbot");
  const parent = within(root, realPath(settings.dataDir)) ? cache : settings.dataDir;
  settings.dataDir = resolve(parent, "local", createHash("sha256").update(root).digest("hex").slice(0, 16));
  settings.sandbox.hide.push(parent);
  try {
    mkdirSync(settings.dataDir, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new UserError(`${messageOf(error)}. Set dataDir to a writable folder outside the repository.`);
  }
  const repository = await Repository.open(join(settings.dataDir, "clone.git"), { url: root });
  return { root, settings, secrets, repository, base: (await repository.fetchHead()).commit };
}

async function topOf(dir: string): Promise<string> {
  if (!existsSync(dir) || !statSync(dir).isDirectory()) {
    throw new UserError(`There is no folder at ${dir}. Pass a git repository to --repo.`);
  }
  try {
    const bare = (await git(dir, ["rev-parse", "--is-bare-repository"])) === "true";
    return await git(dir, ["rev-parse", bare ? "--absolute-git-dir" : "--show-toplevel"]);
  } catch (error) {
    throw new UserError(`Cannot use ${dir} as a git repository (${messageOf(error)}). Check --repo.`);
  }
}

/** The path need not exist yet. */
function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}
