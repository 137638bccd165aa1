import type { Fact, Ticket } from "../tickets/facts.ts";
import { callsOf, decisionsOf } from "./calls.ts";
import { standingVotes, type Team, tally } from "./tally.ts";

export interface Keyed {
  key: string;
  fact: Fact;
}

/** The facts that bring a ticket's recorded decisions in line with its votes. None, when they agree already. */
export function recount(ticket: Ticket, team: Team): Keyed[] {
  const calls = callsOf(ticket);
  const standing = new Set(decisionsOf(calls).map(({ fact }) => fact.id));
  const changes: Keyed[] = [];
  const undo = (decision: number, onHold: boolean): void => {
    changes.push({ key: `undecided:${decision}`, fact: { type: "undecided", decision, onHold } });
  };

  // A decision on an earlier wording no longer stands, but nothing has said so yet.
  for (const fact of ticket.facts) {
    const said = ticket.facts.some((other) => other.type === "undecided" && other.decision === fact.id);
    if (fact.type === "decided" && !standing.has(fact.id) && !said) undo(fact.id, false);
  }
  for (const { ballot, votes, decision } of calls.flatMap((call) => call.questions)) {
    const winner = tally(votes, team);
    if (winner?.option === decision?.option) continue;
    if (decision) {
      const dissent = standingVotes(votes, team).filter((vote) => vote.choice !== decision.option);
      undo(decision.id, dissent.length > 0 && dissent.every((vote) => vote.choice === "hold"));
    }
    if (winner) {
      changes.push({
        key: `decided:${ballot.call}:${ballot.question}:${ticket.facts.length}`,
        fact: {
          type: "decided",
          ballot,
          option: winner.option,
          by: winner.votes.map((vote) => vote.by),
          link: winner.votes[0]?.link ?? "",
        },
      });
    }
  }
  return changes;
}
