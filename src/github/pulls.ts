import type { RestEndpointMethodTypes } from "@octokit/rest";
import { oneLine } from "../platform/text.ts";
import { UserError } from "../platform/user-error.ts";
import { type Api, pageSize } from "./api.ts";
import { ownerAndName } from "./credentials.ts";
import { titleLimit } from "./issues.ts";
import { completeLabels, labelNames } from "./labels.ts";
import { isOurs, marked } from "./marker.ts";

export interface Pull {
  number: number;
  url: string;
  state: "open" | "merged" | "closed";
  /** The commit at the tip of its branch. */
  head: string;
  mergeCommit: string | null;
  mergedAt: string | null;
  /** False while GitHub is still working it out. */
  conflict: boolean;
  labels: string[];
}

export interface Draft {
  branch: string;
  base: string;
  title: string;
  body: string;
  labels: string[];
  /** Earlier pull requests of this branch to pass over. */
  ignore: number[];
}

/** A person has an open pull request from the bot's branch. */
export class BranchTaken extends UserError {}

type Pulls = RestEndpointMethodTypes["pulls"];
type RawPull = Pulls["list"]["response"]["data"][number] | Pulls["get"]["response"]["data"];

function toPull(raw: RawPull): Pull {
  const open = raw.state === "open";
  return {
    number: raw.number,
    url: raw.html_url,
    state: raw.merged_at ? "merged" : open ? "open" : "closed",
    head: raw.head.sha,
    // Before a merge this field names a throwaway test commit.
    mergeCommit: raw.merged_at ? raw.merge_commit_sha : null,
    mergedAt: raw.merged_at,
    conflict: open && "mergeable" in raw && raw.mergeable === false,
    labels: labelNames(raw.labels),
  };
}

export async function pull(api: Api, number: number): Promise<Pull> {
  return toPull((await api.octokit.pulls.get({ ...api.where, pull_number: number })).data);
}

export async function ensureDraft(api: Api, draft: Draft): Promise<Pull> {
  const { octokit, where, settings } = api;
  const source = settings.fork ?? settings.repo;
  const head = `${ownerAndName(source).owner}:${draft.branch}`;
  const text = { title: oneLine(draft.title, titleLimit), body: marked(draft.body, `pull:${draft.branch}`) };
  // An App may not grant edits on a fork, and a fork under the same owner has to be named.
  const fromFork = settings.fork ? { head_repo: settings.fork, maintainer_can_modify: false } : {};

  const raw = await api.once<RawPull>(
    () => findOurs(api, head, source, draft.ignore),
    async () =>
      (await octokit.pulls.create({ ...where, ...text, ...fromFork, head, base: draft.base, draft: true })).data,
  );
  const found = toPull(raw);
  if (found.state !== "open") return found;
  if (raw.body !== text.body || raw.title !== text.title) {
    await octokit.pulls.update({ ...where, pull_number: found.number, ...text });
  }
  return { ...found, labels: await completeLabels(api, found, draft.labels) };
}

async function findOurs(api: Api, head: string, source: string, ignore: number[]): Promise<RawPull | undefined> {
  const { octokit, where } = api;
  const login = await api.login();
  const listed = await octokit.paginate(octokit.pulls.list, { ...where, head, state: "all", per_page: pageSize });
  // A deleted fork leaves no repository on its pull requests.
  const fromBranch = listed.filter(
    (each) => (each.head.repo?.full_name ?? source).toLowerCase() === source.toLowerCase(),
  );
  const ours = fromBranch.filter((each) => isOurs(each, login));
  const open = ours.find(({ state }) => state === "open");
  const found = open ?? ours.find(({ number }) => !ignore.includes(number));
  const foreign = fromBranch.find(({ state }) => state === "open");
  if (found || !foreign) return found;
  throw new BranchTaken(
    `${foreign.user?.login} has a pull request open from ${head}: ${foreign.html_url}. Close it, or finish the work there.`,
  );
}
