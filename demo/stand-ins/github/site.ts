import { EventEmitter } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { BareRepository, type MergeMethod } from "./git.ts";
import { type CiResults, type Item, type PullItem, Refusal, type Release, type Role, type Ruleset } from "./records.ts";

export const botLogin = "bugbot";

/** The reasons arrive in the environment, which git-http.ts sets for each push. */
const preReceive = `#!/bin/sh
while read old new ref; do
  if [ "$ref" = "$PROTECTED_REF" ]; then echo "error: GH013: Repository rule violations found for $ref." >&2; exit 1; fi
  case "$ref" in refs/pull/*) echo "deny updating a hidden ref" >&2; exit 1;; esac
  case "$new" in *[!0]*) ;; *) continue;; esac
  if [ -z "$MAY_EDIT_WORKFLOWS" ] && [ -n "$(git rev-list "$new" --not --all -- .github/workflows)" ]; then
    echo "refusing to allow a GitHub App to create or update workflow without workflows permission" >&2; exit 1
  fi
done
`;

export function now(): string {
  return new Date().toISOString().replace(/\.\d+/, "");
}

/** One repository and its forks: the state, and the changes that both the API and people can make to it. */
export class Site {
  url = "";
  defaultBranch = "main";
  private = true;
  ruleset: Ruleset | null = null;
  classicProtection = false;
  defaultWorkflowPermissions: "read" | "write" = "read";
  readonly name: string;
  readonly root: string;
  readonly upstream: BareRepository;
  readonly repositories = new Map<string, BareRepository>();
  readonly roles = new Map<string, Role>([
    [botLogin, "write"],
    ["maintainer", "admin"],
  ]);
  readonly items: Item[] = [];
  readonly labels: string[] = [];
  readonly releases: Release[] = [];
  readonly ci = new Map<string, CiResults & { firstId: number }>();
  readonly events = new EventEmitter<{ change: [] }>();
  /** Changes and reads take turns, since each is several git commands. */
  readonly inTurn = pLimit(1);
  #lastId = 1000;

  constructor(root: string, name: string) {
    this.root = root;
    this.name = name;
    this.upstream = new BareRepository(join(root, `${name}.git`));
    this.repositories.set(name, this.upstream);
  }

  async seed(from: string): Promise<void> {
    this.defaultBranch = await this.upstream.seed(from);
    await mkdir(join(this.root, "hooks"));
    await writeFile(join(this.root, "hooks", "pre-receive"), preReceive, { mode: 0o755 });
  }

  async fork(owner: string): Promise<string> {
    const name = `${owner}/${this.name.split("/")[1]}`;
    if (!this.repositories.has(name)) {
      const fork = new BareRepository(join(this.root, `${name}.git`));
      await fork.seed(this.upstream.dir);
      this.repositories.set(name, fork);
    }
    return name;
  }

  /** Takes `count` ids and returns the first. */
  newId(count: number = 1): number {
    this.#lastId += count;
    return this.#lastId - count + 1;
  }

  mayPush(login: string, repository: string = this.name): boolean {
    if (login.endsWith("[bot]") || repository.startsWith(`${login}/`)) return true;
    return repository === this.name && ["admin", "maintain", "write"].includes(this.roles.get(login) ?? "none");
  }

  /** The ruleset that binds this user on this branch. */
  rulesFor(login: string, branch: string): Ruleset | null {
    return branch === this.defaultBranch && !this.ruleset?.bypass?.includes(login) ? this.ruleset : null;
  }

  item(number: number): Item {
    const item = this.items[number - 1];
    if (!item) throw new Refusal(404, "Not Found");
    if (item.gone === "deleted") throw new Refusal(410, "This issue was deleted");
    if (item.gone) {
      throw new Refusal(301, "Moved Permanently", { headers: { location: `${this.url}/repositories/2/issues/1` } });
    }
    return item;
  }

  pull(number: number): PullItem {
    const found = this.pulls().find((item) => item.number === number);
    if (!found) throw new Refusal(404, "Not Found");
    return found;
  }

  pulls(): PullItem[] {
    return this.items.filter((item): item is PullItem => item.pull !== undefined);
  }

  pageOf(item: Item): string {
    return `${this.url}/${this.name}/${item.pull ? "pull" : "issues"}/${item.number}`;
  }

  add(fields: Pick<Item, "title" | "body" | "author" | "pull">): Item {
    const blank = { open: true, labels: [], comments: [], createdAt: now(), updatedAt: now() };
    const item: Item = { ...blank, ...fields, number: this.items.length + 1 };
    this.items.push(item);
    return this.change(item, {});
  }

  change(item: Item, fields: Partial<Item>): Item {
    Object.assign(item, fields, { updatedAt: now() });
    this.events.emit("change");
    return item;
  }

  findLabel(name: string): string | undefined {
    return this.labels.find((known) => known.toLowerCase() === name.toLowerCase());
  }

  addLabels(item: Item, names: string[]): void {
    for (const name of names) if (!this.findLabel(name)) this.labels.push(name);
    this.change(item, { labels: [...new Set([...item.labels, ...names.map((name) => this.findLabel(name) ?? name)])] });
  }

  async openPull(
    o: Pick<Item, "title" | "body" | "author"> & { from: string; branch: string; base: string; draft: boolean },
  ): Promise<PullItem> {
    const { from, branch, base, draft, ...text } = o;
    const invalid = (error: object): Refusal =>
      new Refusal(422, "Validation Failed", { errors: [{ resource: "PullRequest", ...error }] });
    const source = this.repositories.get(from);
    const head = (await source?.refs())?.get(branch);
    const baseCommit = (await this.upstream.refs()).get(base);
    if (!source || !head) throw invalid({ field: "head", code: "invalid" });
    if (!baseCommit) throw invalid({ field: "base", code: "invalid" });
    if (
      this.pulls().some(({ open, pull }) => open && pull.from === from && pull.branch === branch && pull.base === base)
    ) {
      throw invalid({ code: "custom", message: `A pull request already exists for ${from.split("/")[0]}:${branch}.` });
    }
    await this.upstream.git(["fetch", source.dir, `+refs/heads/${branch}:refs/pull/${this.items.length + 1}/head`]);
    if (await this.upstream.contains(baseCommit, head)) {
      throw invalid({ code: "custom", message: `No commits between ${base} and ${branch}` });
    }
    const unmerged = { mergedAt: null, mergeCommit: null, mergeable: null, reviews: [] };
    return this.pull(this.add({ ...text, pull: { from, branch, head, base, baseCommit, draft, ...unmerged } }).number);
  }

  /** Open pull requests follow their branches, and close when one is deleted. */
  async refsMoved(): Promise<void> {
    const bases = await this.upstream.refs();
    for (const item of this.pulls().filter(({ open }) => open)) {
      const { pull } = item;
      const source = this.repositories.get(pull.from) ?? this.upstream;
      const head = (source === this.upstream ? bases : await source.refs()).get(pull.branch);
      const baseCommit = bases.get(pull.base);
      if (!head || !baseCommit) {
        this.change(item, { open: false });
      } else if (head !== pull.head) {
        await this.upstream.git(["fetch", source.dir, `+refs/heads/${pull.branch}:refs/pull/${item.number}/head`]);
        const stale = this.ruleset && this.ruleset.dismissStale !== false ? pull.reviews : [];
        for (const review of stale) if (review.state === "APPROVED") review.state = "DISMISSED";
        this.change(item, { pull: Object.assign(pull, { head, baseCommit, mergeable: null }) });
      } else if (baseCommit !== pull.baseCommit) {
        Object.assign(pull, { baseCommit, mergeable: null });
      }
    }
    this.events.emit("change");
  }

  async workOutMergeable({ pull }: PullItem): Promise<void> {
    const { baseCommit: base, head } = pull;
    pull.mergeable ??=
      (await this.upstream.contains(head, base)) ||
      (await this.upstream.merged({ base, head, method: "merge", message: "Trial" })) !== null;
  }

  async merge(item: PullItem, method: MergeMethod): Promise<string> {
    const { pull } = item;
    const { baseCommit: base, head } = pull;
    const message = `${item.title} (#${item.number})\n\n${method === "squash" ? item.body : ""}`;
    const commit = item.open ? await this.upstream.merged({ base, head, method, message }) : null;
    if (!commit) throw new Refusal(405, "Pull Request is not mergeable");
    await this.upstream.git(["update-ref", `refs/heads/${pull.base}`, commit, base]);
    Object.assign(pull, { draft: false, mergedAt: now(), mergeCommit: commit });
    this.change(item, { open: false });

    const said = `${item.body}\n${await this.upstream.git(["log", "--format=%B", `${base}..${commit}`])}`;
    for (const [, number] of said.matchAll(/\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+#(\d+)/gi)) {
      const closed = this.items[Number(number) - 1];
      if (closed && pull.base === this.defaultBranch) this.change(closed, { open: false });
    }
    await this.refsMoved();
    return commit;
  }
}
