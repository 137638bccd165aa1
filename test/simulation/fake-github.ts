import type { Edge } from "./edge.ts";
import type { Referee } from "./referee.ts";
import type { Pull, Truth } from "./truth.ts";

export const treeOf = (base: string, patch: string) => `${patch}@${base}`;

/** The repository and its pull requests. A commit is named for its tree. */
export class FakeGitHub {
  #commits = 0;
  readonly #branches = new Map<string, string>();
  readonly #truth: Truth;
  readonly #referee: Referee;

  constructor(truth: Truth, referee: Referee) {
    this.#truth = truth;
    this.#referee = referee;
  }

  moveBase() {
    this.#commits++;
  }

  repository(edge: Edge) {
    const paths = [{ path: "src/game.js" }, { path: "test/game.test.js" }];
    const changes = paths.map((file) => ({ ...file, mode: "100644", oldMode: "100644", lines: 1 }));
    return {
      fetchHead: () => edge.call("fetch", () => ({ branch: "main", commit: `base${this.#commits}` })),
      fetchTags: () => edge.call("fetch", () => {}),
      ensure: async () => {},
      undone: async () => false,
      files: async () => [],
      tagsContaining: async (commit: string) =>
        this.#truth.pulls.flatMap(({ number, release }) => (commit === `merge${number}` && release) || []),
      trees: {
        patched: async (base: string, patch: string) => treeOf(base, patch),
        changes: async () => changes,
        lineCounts: async () => changes,
        list: async () => changes,
        with: async () => "tests",
      },
      commit: async ({ tree }) => {
        this.#referee.lookAhead(this.#truth.proven.get(tree)?.report);
        return tree;
      },
      push: ({ branch, commit }) =>
        edge.call("push", () => {
          if (this.#branches.get(branch) === commit) return "pushed";
          const report = this.#reportOf(branch);
          this.#truth.steps.push(`    bot pushes ${commit} for ${report.name}`);
          this.#truth.count(report.questions.length > 0 ? "pushes after a question" : "pushes unasked");
          this.#referee.push(report, commit);
          this.#branches.set(branch, commit);
          for (const pull of this.#truth.pulls.filter((each) => each.report === report && each.state === "open"))
            Object.assign(pull, { head: commit, ci: "green" });
          return "pushed";
        }),
    };
  }

  api(edge: Edge) {
    const { pulls } = this.#truth;
    const read = <T>(what: () => T) => edge.call("github read", what);
    const shown = ({ number, state, head }: Pull) => ({ number, state, head, url: "", mergeCommit: `merge${number}` });
    return {
      pull: (number: number) => read(() => shown(pulls[number - 1])),
      ci: (commit: string) => read(() => ({ state: pulls.find(({ head }) => head === commit)?.ci ?? "none" })),
      ciLog: () => read(() => "One test failed."),
      feedback: () => read(() => []),
      issuesSince: () => read(() => []),
      releases: () => read(() => []),
      setLabel: () => read(() => {}),
      comment: () => read(() => {}),
      ensureDraft: ({ branch, ignore }) =>
        edge.call("pull request", () => {
          const report = this.#reportOf(branch);
          const found = pulls.findLast((pull) => pull.report === report && !ignore.includes(pull.number));
          if (found) return shown(found);
          this.#truth.steps.push(`    bot opens a PR for ${report.name}`);
          this.#referee.draft(report);
          report.once.add("drafted");
          pulls.push({
            number: pulls.length + 1,
            report,
            state: "open",
            head: this.#branches.get(branch),
            ci: "green",
          });
          return shown(pulls.at(-1));
        }),
    };
  }

  #reportOf(branch: string) {
    const [, threadId] = /^(?:fix\/dc|feat\/fr)-(\d+)/.exec(branch) ?? [];
    const report = this.#truth.reports.find(({ id }) => id === threadId);
    if (!report) this.#truth.violate(`rule 2: pushed to ${branch}`);
    return report;
  }
}
