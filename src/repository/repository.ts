import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import pLimit from "p-limit";
import { storable } from "../platform/text.ts";
import { UserError } from "../platform/user-error.ts";
import { git, gitBytes, objectId, type Remote } from "./git.ts";
import { pathMatcher } from "./globs.ts";
import { type Push, type Pushed, pushOwnBranch, remoteTip } from "./push.ts";
import { BadPatch, type Entry, regularModes, Trees } from "./trees.ts";

export type { Remote };

interface Commit {
  base: string;
  message: string;
  date: Date;
}

const fetch = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--update-shallow"];
const checkoutDepth = 200;

/** The bot's own bare clone. No sandbox can see it. */
export class Repository {
  readonly trees: Trees;
  readonly #dir: string;
  readonly #remote: Remote;
  readonly #oneFetch = pLimit(1);
  /** Nothing is ever pruned, so a commit that was whole once stays whole. */
  readonly #whole = new Set<string>();

  private constructor(dir: string, remote: Remote) {
    this.#dir = dir;
    this.#remote = remote;
    this.trees = new Trees(dir);
  }

  static async open(dir: string, remote: Remote): Promise<Repository> {
    if (!existsSync(`${dir}/HEAD`)) {
      // Made aside and renamed, so that a crash or a second process never meets half a clone.
      await mkdir(dirname(dir), { recursive: true });
      const fresh = await mkdtemp(`${dir}-`);
      await git(fresh, ["init", "--quiet", "--bare", "--template="]);
      await rename(fresh, dir).catch(async (error: unknown) => {
        await rm(fresh, { recursive: true });
        if (!existsSync(`${dir}/HEAD`)) throw error;
      });
    }
    return new Repository(resolve(dir), remote);
  }

  /** The newest commit of `branch`, or of the remote's HEAD. */
  async fetchHead(branch?: string): Promise<{ branch: string; commit: string }> {
    const remote = this.#remote;
    const head = branch ? "" : await git(this.#dir, ["ls-remote", "--symref", "--", remote.url, "HEAD"], { remote });
    const commit = branch
      ? await remoteTip(this.#dir, remote, `refs/heads/${branch}`)
      : /^\w+(?=\tHEAD$)/m.exec(head)?.[0];
    if (!commit) {
      const lack = branch ? `no branch "${branch}". Check github.branch` : "no commits yet. Make one first";
      throw new UserError(`${remote.url} has ${lack}.`);
    }
    await this.ensure(commit);
    return { branch: branch ?? /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(head)?.[1] ?? "HEAD", commit };
  }

  async ensure(commit: string): Promise<void> {
    if (await this.#has(objectId(commit))) return;
    await this.#oneFetch(async () => {
      if (await this.#has(commit)) return;
      await git(this.#dir, [...fetch, "--", this.#remote.url, commit], { remote: this.#remote });
      // The ref tells the next fetch what we have already.
      await git(this.#dir, ["update-ref", `refs/fetched/${commit}`, commit]);
      this.#whole.add(commit);
    });
  }

  /** The regular text files that match. */
  async files(commit: string, globs: string[]): Promise<{ path: string; text: string }[]> {
    const wanted = pathMatcher(globs);
    const entries = (await this.trees.list(commit)).filter(
      ({ mode, path }) => regularModes.includes(mode) && wanted(path),
    );
    const contents = await this.trees.read(entries);
    return entries
      .map(({ path }, n) => ({ path, text: new TextDecoder().decode(contents[n]) }))
      .filter(({ text }) => !text.includes("\0"));
  }

  /** Fills an empty folder with `commit` and its recent history. It shares no file with this clone. */
  async checkOut(commit: string, into: string): Promise<void> {
    await this.ensure(commit);
    await git(into, ["init", "--quiet", "--template=", "--initial-branch=work"]);
    await git(into, [...fetch, "--keep", `--depth=${checkoutDepth}`, "--", this.#dir, commit]);
    await git(into, ["reset", "--quiet", "--hard", commit]);
  }

  /** The same input always gives the same commit, so a push can be repeated after a crash. */
  async commit(o: Commit & { patch: string; tree: string }): Promise<string> {
    await this.ensure(o.base);
    const tree = await this.trees.patched(o.base, o.patch);
    if (tree !== o.tree) throw new Error(`The patch gives the tree ${tree}, but ${o.tree} was proved.`);
    return this.#commitTree(tree, o);
  }

  /** For autopilot's notes, which need no proof because they cannot be code. */
  async commitFiles(o: Commit & { files: { path: string; content: string }[] }): Promise<string> {
    await this.ensure(o.base);
    const entries: Entry[] = [];
    for (const { path, content } of o.files) {
      if (!/^docs\/autopilot(\/\w[\w.-]*)+$/.test(path)) {
        throw new Error(`Refused to commit ${JSON.stringify(path)}: it is not a plain path under docs/autopilot/.`);
      }
      entries.push({
        path,
        mode: "100644",
        id: await git(this.#dir, ["hash-object", "-w", "--stdin"], { input: content }),
      });
    }
    return this.#commitTree(await this.trees.with(o.base, entries), o);
  }

  push(o: Push): Promise<Pushed> {
    return pushOwnBranch(this.#dir, o);
  }

  async fetchTags(): Promise<void> {
    const args = [...fetch, "--prune", "--", this.#remote.url, "+refs/tags/*:refs/tags/*"];
    await this.#oneFetch(() => git(this.#dir, args, { remote: this.#remote }));
  }

  /** Oldest first, as of the last `fetchTags`. */
  async tagsContaining(commit: string): Promise<string[]> {
    // Fetching a tag brings all that it contains.
    if (!(await this.#has(objectId(commit)))) return [];
    const tags = await git(this.#dir, ["tag", "--sort=version:refname", "--sort=creatordate", "--contains", commit]);
    return tags.split("\n").filter(Boolean);
  }

  /** Whether the files that `commit` changed, of those that count, are back as they were by the time of `later`. */
  async undone(commit: string, later: string, counts: (path: string) => boolean): Promise<boolean> {
    // A branch that never had the commit has not undone it.
    if (await git(this.#dir, ["rev-list", "-1", objectId(commit), `^${later}`, "--"])) return false;
    const parent = await git(this.#dir, ["rev-parse", `${commit}^`]);
    const changes = (await this.trees.changes(parent, commit)).filter(({ path }) => counts(path));
    if (changes.length === 0) return false;
    const changed = await this.trees.with(parent, changes);
    const tree = await git(this.#dir, ["rev-parse", "--verify", "--end-of-options", `${later}^{tree}`]);
    const applies = async (from: string, to: string): Promise<boolean> => {
      const patch = await gitBytes(this.#dir, ["diff-tree", "--patch", "--binary", from, to]);
      return this.trees.patched(tree, patch).then(
        () => true,
        (error: unknown) => (error instanceof BadPatch ? false : Promise.reject(error)),
      );
    };
    // Code that has since been reworked takes the change in neither direction, and that is no revert.
    return (await applies(parent, changed)) && !(await applies(changed, parent));
  }

  /** A fetch that was cut short can leave a commit without its files, so this looks for all of them. */
  async #has(commit: string): Promise<boolean> {
    if (this.#whole.has(commit)) return true;
    await git(this.#dir, ["rev-list", "--quiet", "--objects", commit, "--not", "--all"]).then(
      () => this.#whole.add(commit),
      () => undefined,
    );
    return this.#whole.has(commit);
  }

  #commitTree(tree: string, { base, message, date }: Commit): Promise<string> {
    const signature = { NAME: "bugbot", EMAIL: "bugbot@noreply.invalid", DATE: `@${Math.floor(+date / 1000)} +0000` };
    const env = Object.fromEntries(
      Object.entries(signature).flatMap(([key, value]) => [
        [`GIT_AUTHOR_${key}`, value],
        [`GIT_COMMITTER_${key}`, value],
      ]),
    );
    return git(this.#dir, ["commit-tree", tree, "-p", base], { env, input: `${storable(message).trimEnd()}\n` });
  }
}
