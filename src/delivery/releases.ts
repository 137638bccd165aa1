import type { Release } from "../github/github.ts";
import { pathMatcher } from "../repository/globs.ts";
import type { Studio } from "../studio/studio.ts";
import { latest, type Member, type Ticket } from "../tickets/facts.ts";
import { statusOf } from "../tickets/status.ts";

/** Such as v12 or 1.4, and not before-refactor-2. */
const versionLike = /\d\.\d|^v\d/i;
const prerelease = /(?<![a-z])(alpha|beta|rc|pre|preview|dev|nightly|canary|snapshot)(?![a-z])/i;

export function awaitingRelease({ ledger }: Studio): Ticket[] {
  return ledger.all().filter((ticket) => statusOf(ticket).name === "merged");
}

export function markShipped(
  { ledger }: Studio,
  ticket: Ticket,
  version: string | null,
  by: Member | null,
): Promise<void> {
  return ledger.record(ticket, `shipped:${latest(ticket.facts, "still-broken")?.id ?? 0}`, {
    type: "shipped",
    version,
    by,
  });
}

/** Merged is not shipped. A fix ships with the first version that holds its merge commit, however it was merged. */
export async function followReleases(studio: Studio): Promise<void> {
  const { shipOn } = studio.settings.releases;
  if (awaitingRelease(studio).length === 0) return;
  if (shipOn === "tag" || shipOn === "release") await shipTagged(studio);
  await noteReverts(studio);
  if (shipOn === "merge") for (const ticket of awaitingRelease(studio)) await markShipped(studio, ticket, null, null);
}

async function shipTagged(studio: Studio): Promise<void> {
  const { repository, github, settings } = studio;
  const { shipOn, prereleases } = settings.releases;
  let releases: Release[] | undefined;
  await repository.fetchTags();
  const counts = (tag: string): boolean => {
    const release = releases?.find((each) => each.tag === tag);
    if (release) return prereleases || !release.prerelease;
    return shipOn === "tag" && versionLike.test(tag) && (prereleases || !prerelease.test(tag));
  };
  for (const ticket of awaitingRelease(studio)) {
    const commit = mergeCommitOf(ticket);
    if (!commit) continue;
    await repository.ensure(commit);
    const tags = await repository.tagsContaining(commit);
    if (tags.length > 0) releases ??= await github.releases();
    for (const version of tags.filter(counts)) {
      if (await revertedIn(studio, commit, `refs/tags/${version}`)) continue;
      await markShipped(studio, ticket, version, null);
      break;
    }
  }
}

/** The head at which each waiting fix was last seen to stand. */
const stoodAt = new WeakMap<Ticket, string>();

/** Rule 23: a version contains a reverted commit too, but not its fix. */
export async function noteReverts(studio: Studio): Promise<void> {
  const { repository, ledger, settings } = studio;
  const merged = awaitingRelease(studio);
  if (merged.length === 0) return;
  const { commit: head } = await repository.fetchHead(settings.github.branch);
  for (const ticket of merged) {
    const commit = mergeCommitOf(ticket);
    if (!commit || stoodAt.get(ticket) === head) continue;
    await repository.ensure(commit);
    if (await revertedIn(studio, commit, head)) await ledger.record(ticket, `reverted:${commit}`, { type: "reverted" });
    stoodAt.set(ticket, head);
  }
}

function mergeCommitOf(ticket: Ticket): string | null | undefined {
  return latest(ticket.facts, "pr-seen")?.mergeCommit;
}

function revertedIn({ repository, settings }: Studio, commit: string, later: string): Promise<boolean> {
  const isTest = pathMatcher(settings.project.testFiles);
  return repository.undone(commit, later, (path) => !isTest(path));
}
