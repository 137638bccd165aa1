import { GitFailed, git, objectId, type Remote } from "./git.ts";
import { ownBranch } from "./own-branch.ts";

export interface Push {
  to: Remote;
  branch: string;
  commit: string;
  defaultBranch: string;
  /** The commits that the bot pushed to this branch before. Only these may be replaced. */
  ours: string[];
}

export type Pushed = "pushed" | "foreign-commits" | { rejected: string };

/** Rule 2: only the bot's own branches, and never over a person's commits. Safe to repeat. */
export async function pushOwnBranch(dir: string, { to, branch, commit, defaultBranch, ours }: Push): Promise<Pushed> {
  if (!ownBranch.test(branch) || branch === defaultBranch) {
    throw new Error(`Refused to push to ${JSON.stringify(branch)}: it is not one of the bot's own branches.`);
  }
  const ref = `refs/heads/${branch}`;
  const settled = (tip: string | undefined): Pushed | undefined => {
    if (tip === commit) return "pushed";
    return tip && !ours.includes(tip) ? "foreign-commits" : undefined;
  };
  const tip = await remoteTip(dir, to, ref);
  const already = settled(tip);
  if (already) return already;
  try {
    const lease = `--force-with-lease=${ref}:${tip ?? ""}`;
    await git(dir, ["push", "--porcelain", lease, "--", to.url, `${objectId(commit)}:${ref}`], { remote: to });
    return "pushed";
  } catch (error) {
    if (!(error instanceof GitFailed)) throw error;
    const refusal = /^!\t\S+\t\[(remote )?rejected\] (.*)$/m.exec(error.stdout);
    if (!refusal) throw error;
    // Someone may have pushed since we looked.
    const raced = settled(await remoteTip(dir, to, ref));
    if (raced) return raced;
    if (!refusal[1]) throw error;
    const said = error.stderr.split("\n").filter((line) => line.startsWith("remote:"));
    return { rejected: [refusal[2], ...said].map((line) => line?.trim()).join("\n") };
  }
}

export async function remoteTip(dir: string, remote: Remote, ref: string): Promise<string | undefined> {
  const refs = await git(dir, ["ls-remote", "--heads", "--", remote.url, ref], { remote });
  // The pattern also matches longer names that end in it.
  return refs
    .split("\n")
    .map((line) => line.split("\t"))
    .find(([, name]) => name === ref)?.[0];
}
