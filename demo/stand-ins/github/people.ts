import type { BareRepository, Files, MergeMethod } from "./git.ts";
import type { CiResults, Item, Remark, Role, Verdict } from "./records.ts";
import { now, type Site } from "./site.ts";

/** Who acts: "maintainer", an admin, unless given. A `permission` stays with that user. */
export interface Actor {
  by?: string;
  permission?: Role;
}

export type IssueView = Omit<Item, "pull" | "gone"> & { url: string };

export interface PullView extends IssueView {
  /** The repository that holds the branch. */
  from: string;
  branch: string;
  base: string;
  head: string;
  draft: boolean;
  merged: boolean;
  mergeCommit: string | null;
  diff: string;
}

/** What people and CI do on the site, and what they see there. Branch rules do not bind them. */
export class People {
  readonly site: Site;
  readonly #diffs = new Map<string, string>();

  constructor(site: Site) {
    this.site = site;
  }

  /** Commits to a branch, which starts from the default one if it is new. `repo` names a fork. */
  commit(files: Files, o: Actor & { branch?: string; message?: string; repo?: string } = {}): Promise<string> {
    const { branch = this.site.defaultBranch, message = "Change some files" } = o;
    return this.#moveRefs(o.repo, async (repository) => {
      const parent = (await repository.refs()).get(branch) ?? "HEAD";
      return repository.commit({ branch, parent, files, message, author: this.#login(o) });
    });
  }

  /** Returns the fork's full name. */
  fork(owner: string): Promise<string> {
    return this.site.inTurn(() => this.site.fork(owner));
  }

  openIssue(o: Actor & { title: string; body?: string; labels?: string[] }): number {
    const item = this.site.add({ title: o.title, body: o.body ?? "", author: this.#login(o) });
    this.site.addLabels(item, o.labels ?? []);
    return item.number;
  }

  async openPull(o: Actor & { branch: string; title: string; body?: string; repo?: string }): Promise<number> {
    const { site } = this;
    const { branch, title, body = "", repo: from = site.name } = o;
    const fields = { title, body, branch, from, base: site.defaultBranch, draft: false, author: this.#login(o) };
    return (await site.inTurn(() => site.openPull(fields))).number;
  }

  /** This and the next four take an issue or a pull request. */
  edit(number: number, text: { title?: string; body?: string }): void {
    this.site.change(this.site.item(number), text);
  }

  label(number: number, name: string, on: boolean = true): void {
    const item = this.site.item(number);
    if (on) this.site.addLabels(item, [name]);
    else this.site.change(item, { labels: item.labels.filter((each) => each !== this.site.findLabel(name)) });
  }

  closeItem(number: number): void {
    this.site.change(this.site.item(number), { open: false });
  }

  reopen(number: number): void {
    this.site.change(this.site.item(number), { open: true });
  }

  comment(number: number, body: string, o: Actor = {}): void {
    const item = this.site.item(number);
    this.site.change(item, { comments: [...item.comments, this.#remark(body, o)] });
  }

  deleteIssue(number: number): void {
    this.site.change(this.site.item(number), { gone: "deleted" });
  }

  transferIssue(number: number): void {
    this.site.change(this.site.item(number), { gone: "transferred" });
  }

  review(
    number: number,
    o: Actor & { state: Verdict; body?: string; inline?: { path: string; line: number; body: string }[] },
  ): void {
    const item = this.site.pull(number);
    const inline = (o.inline ?? []).map((each) => ({ ...each, ...this.#remark(each.body, o) }));
    item.pull.reviews.push({ ...this.#remark(o.body ?? "", o), state: o.state, inline });
    this.site.change(item, {});
  }

  /** Replaces the results of a commit, or of a pull request's present head. */
  setCi(of: string | number, results: CiResults): void {
    const sha = typeof of === "string" ? of : this.site.pull(of).pull.head;
    this.site.ci.set(sha, { ...results, firstId: this.site.newId(results.runs?.length) });
    this.site.events.emit("change");
  }

  /** Marks it ready and merges it. Returns the base's new tip. */
  merge(number: number, method: MergeMethod = "merge"): Promise<string> {
    return this.site.inTurn(() => this.site.merge(this.site.pull(number), method));
  }

  async tag(name: string, at: string = this.site.defaultBranch): Promise<void> {
    await this.#moveRefs(undefined, (repository) => repository.git(["tag", "--message", name, "--", name, at]));
  }

  /** Tags the default branch too, unless the tag exists or this is a draft. */
  async release(tag: string, o: { prerelease?: boolean; draft?: boolean } = {}): Promise<void> {
    const { site } = this;
    if (!o.draft && !(await site.upstream.refs("refs/tags/")).has(tag)) await this.tag(tag);
    site.releases.push({
      id: site.newId(),
      tag,
      prerelease: o.prerelease ?? false,
      publishedAt: o.draft ? null : now(),
    });
    site.events.emit("change");
  }

  issues(): IssueView[] {
    return this.site.items.filter(({ pull, gone }) => !pull && !gone).map((item) => this.#view(item));
  }

  pulls(): Promise<PullView[]> {
    return this.site.inTurn(async () => {
      const views: PullView[] = [];
      for (const item of this.site.pulls()) {
        const { from, branch, base, baseCommit, head, draft, mergedAt, mergeCommit } = item.pull;
        const range = `${baseCommit}...${head}`;
        const diff =
          this.#diffs.get(range) ?? (await this.site.upstream.git(["diff", range], { stripFinalNewline: false }));
        this.#diffs.set(range, diff);
        views.push({ ...this.#view(item), from, branch, base, head, draft, merged: !!mergedAt, mergeCommit, diff });
      }
      return views;
    });
  }

  /** Each branch with its commit. */
  async branches(repo?: string): Promise<Record<string, string>> {
    return Object.fromEntries(await this.#repository(repo).refs());
  }

  async files(at: string = this.site.defaultBranch, repo?: string): Promise<string[]> {
    return (await this.#repository(repo).git(["ls-tree", "-rz", "--name-only", at])).split("\0").slice(0, -1);
  }

  file(path: string, at: string = this.site.defaultBranch, repo?: string): Promise<string> {
    return this.#repository(repo).git(["cat-file", "blob", `${at}:${path}`], { stripFinalNewline: false });
  }

  /** Commit messages, newest first. */
  async log(at: string = this.site.defaultBranch, repo?: string): Promise<string[]> {
    return (await this.#repository(repo).git(["log", "-z", "--format=%B", at, "--"])).split("\0").slice(0, -1);
  }

  #view(item: Item): IssueView {
    const { pull: _, gone: __, ...shown } = structuredClone(item);
    return { ...shown, url: this.site.pageOf(item) };
  }

  #login({ by = "maintainer", permission }: Actor): string {
    if (permission) this.site.roles.set(by, permission);
    return by;
  }

  #remark(body: string, actor: Actor): Remark {
    return { id: this.site.newId(), author: this.#login(actor), body, at: now() };
  }

  #repository(name: string = this.site.name): BareRepository {
    const repository = this.site.repositories.get(name);
    if (!repository) throw new Error(`The GitHub stand-in has no repository ${name}.`);
    return repository;
  }

  #moveRefs<T>(repo: string | undefined, move: (repository: BareRepository) => Promise<T>): Promise<T> {
    return this.site.inTurn(async () => {
      const result = await move(this.#repository(repo));
      await this.site.refsMoved();
      return result;
    });
  }
}
