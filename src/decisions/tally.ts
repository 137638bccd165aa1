import type { Entry } from "../tickets/facts.ts";

export interface Team {
  members: string[];
  quorum: number;
}

export type Vote = Entry<"voted">;

/** Each current member's last word. */
export function standingVotes(votes: Vote[], team: Team): Vote[] {
  const last = new Map(votes.map((vote) => [vote.by.id, vote]));
  return [...last.values()].filter((vote) => vote.choice !== "withdrawn" && team.members.includes(vote.by.id));
}

/** Rule 13: a quorum on one option, with no hold and no other option standing. */
export function tally(votes: Vote[], team: Team): { option: number; votes: Vote[] } | undefined {
  const standing = standingVotes(votes, team);
  const option = standing[0]?.choice;
  const agreed = standing.every((vote) => vote.choice === option);
  return typeof option === "number" && agreed && standing.length >= team.quorum
    ? { option, votes: standing }
    : undefined;
}
