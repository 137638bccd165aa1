import type { Secrets } from "../config/secrets.ts";
import type { SettingsWith } from "../config/settings.ts";
import type { Remote } from "../repository/repository.ts";
import { Api, pageSize } from "./api.ts";
import { type Ci, ci, ciLog } from "./ci.ts";
import { comment, type Feedback, feedback } from "./comments.ts";
import { fileIssue, type Issue, issue, issuesSince, type NewIssue } from "./issues.ts";
import { ensureLabels, missingLabels, setLabel } from "./labels.ts";
import { canMerge, defaultWorkflowWrites, type MergePower } from "./protection.ts";
import { type Draft, ensureDraft, type Pull, pull } from "./pulls.ts";
import { acceptsPushes, remoteOf } from "./remote.ts";

export { GitHubDown, GitHubRefused } from "./errors.ts";
export { BranchTaken } from "./pulls.ts";
export type { Ci, Feedback, Issue, Pull };

export interface Release {
  tag: string;
  prerelease: boolean;
  publishedAt: string;
}

/**
 * All that bugbot does on GitHub. Every write is safe to repeat. A call throws GitHubDown when it is worth trying
 * later, and a UserError when a person must act. Titles and bodies go out as given: make quoted text inert first.
 */
export class GitHub {
  readonly upstream: Remote;
  /** The fork, if one is set. */
  readonly pushTarget: Remote;
  readonly #api: Api;

  constructor(settings: SettingsWith<"github">, secrets: Secrets) {
    this.#api = new Api(settings, secrets);
    const { credentials } = this.#api;
    const { repo, fork = repo } = settings.github;
    this.upstream = remoteOf(settings, repo, () => credentials.gitToken(repo, "read"));
    this.pushTarget = remoteOf(settings, fork, () => credentials.gitToken(fork, "write"));
  }

  async about(): Promise<{ defaultBranch: string; private: boolean }> {
    const { data } = await this.#api.octokit.repos.get({ ...this.#api.where });
    return { defaultBranch: data.default_branch, private: data.private };
  }

  /** Open and closed issues changed at or after `since`. Deleted ones show only through `issue`. */
  issuesSince(since: string | null): Promise<Issue[]> {
    return issuesSince(this.#api, since);
  }

  /** Null if it was deleted or transferred, or is a pull request. */
  issue(number: number): Promise<Issue | null> {
    return issue(this.#api, number);
  }

  fileIssue(o: NewIssue): Promise<Issue> {
    return fileIssue(this.#api, o);
  }

  /** Opens the branch's draft or brings it up to date. One that was closed or merged comes back as it is. */
  ensureDraft(o: Draft): Promise<Pull> {
    return ensureDraft(this.#api, o);
  }

  pull(number: number): Promise<Pull> {
    return pull(this.#api, number);
  }

  ci(sha: string): Promise<Ci> {
    return ci(this.#api, sha);
  }

  ciLog(sha: string): Promise<string> {
    return ciLog(this.#api, sha);
  }

  feedback(number: number): Promise<Feedback[]> {
    return feedback(this.#api, number);
  }

  setLabel(number: number, label: string, on: boolean): Promise<void> {
    return setLabel(this.#api, number, label, on);
  }

  comment(number: number, o: { marker: string; body: string }): Promise<void> {
    return comment(this.#api, number, o);
  }

  async missingLabels(): Promise<string[]> {
    return (await missingLabels(this.#api)).map(({ name }) => name);
  }

  ensureLabels(): Promise<void> {
    return ensureLabels(this.#api);
  }

  /** Published releases, oldest first. */
  async releases(): Promise<Release[]> {
    const { octokit, where } = this.#api;
    const all = await octokit.paginate(octokit.repos.listReleases, { ...where, per_page: pageSize });
    return all
      .flatMap(({ tag_name: tag, prerelease, draft, published_at: publishedAt }) =>
        draft || !publishedAt ? [] : [{ tag, prerelease, publishedAt }],
      )
      .reverse()
      .sort((a, b) => a.publishedAt.localeCompare(b.publishedAt));
  }

  /** Throws if the issues or the pull requests are closed to the bot. GitHub has no way to try a write. */
  async tryReading(): Promise<void> {
    const { octokit, where } = this.#api;
    await octokit.issues.listForRepo({ ...where, per_page: 1 });
    await octokit.pulls.list({ ...where, per_page: 1 });
  }

  canPush(): Promise<boolean> {
    return acceptsPushes(this.pushTarget);
  }

  canMerge(branch: string): Promise<MergePower> {
    return canMerge(this.#api, branch);
  }

  defaultWorkflowWrites(): Promise<boolean | null> {
    return defaultWorkflowWrites(this.#api);
  }
}
