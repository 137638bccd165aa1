import type { Release } from "../github/github.ts";
import type { Studio } from "../studio/studio.ts";
import { latest, type Member, type Ticket } from "../tickets/facts.ts";
import { statusOf } from "../tickets/status.ts";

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
  const { repository, github, settings } = studio;
  const { shipOn, prereleases } = settings.releases;
  const merged = awaitingRelease(studio);
  if (merged.length === 0 || shipOn === "command") return;
  if (shipOn === "merge") {
    for (const ticket of merged) await markShipped(studio, ticket, null, null);
    return;
  }

  let releases: Release[] | undefined;
  await repository.fetchTags();
  const counts = (tag: string): boolean => {
    const release = releases?.find((each) => each.tag === tag);
    if (release) return prereleases || !release.prerelease;
    return shipOn === "tag" && /\d/.test(tag) && (prereleases || !prerelease.test(tag));
  };
  for (const ticket of merged) {
    const commit = latest(ticket.facts, "pr-seen")?.mergeCommit;
    if (!commit) continue;
    await repository.ensure(commit);
    const tags = await repository.tagsContaining(commit);
    if (tags.length > 0) releases ??= await github.releases();
    const version = tags.find(counts);
    if (version) await markShipped(studio, ticket, version, null);
  }
}
