import { type Call, callsOf, type Decision, decisionsOf, onHold } from "../decisions/calls.ts";
import { after, currentRound, type Entry, every, latest, type Member, type Ticket } from "./facts.ts";

export interface PullRequest {
  opened: Entry<"pr-opened">;
  /** The attempt whose patch it holds now. */
  attempt: Entry<"attempted"> | undefined;
  state: Entry<"pr-seen">["state"];
  /** What GitHub last said of this push. */
  seen: Entry<"pr-seen"> | undefined;
  /** A revert counts as closing it. */
  reverted: Entry<"reverted"> | undefined;
}

/** What the facts add up to, before it is boiled down to one status. */
export interface Progress {
  round: Entry[];
  diagnosis: Entry<"diagnosed"> | undefined;
  calls: Call[];
  /** Still waiting for votes. */
  openCalls: Call[];
  decisions: Decision[];
  pull: PullRequest | undefined;
}

export function progressOf(ticket: Ticket): Progress {
  const round = currentRound(ticket);
  const diagnosis = currentDiagnosis(round);
  const calls = callsOf(ticket);
  const openCalls = calls.filter((call) => !call.decided && !superseded(ticket, call, diagnosis));
  return { round, diagnosis, calls, openCalls, decisions: decisionsOf(calls), pull: pullOf(round) };
}

export function foundAFault({ diagnosis }: Entry<"diagnosed">): boolean {
  return diagnosis.outcome === "mechanical" || diagnosis.outcome === "needs-devteam";
}

export function holdersOf(round: Entry[]): Member[] {
  const lastWords = new Map(every(round, "held").map((fact) => [fact.by.id, fact]));
  return [...lastWords.values()].filter(({ on }) => on).map(({ by }) => by);
}

/**
 * The team's words since `since` that no vote has dealt with. A member's vote replaces what they said before it,
 * or talking a question over would raise a new one every time.
 */
export function unheardNotes({ round, calls }: Progress, since: number): Entry<"noted">[] {
  const putToAVote = calls.findLast(({ asked }) => asked.reason === "objection")?.asked.id ?? 0;
  const votes = calls
    .filter(({ asked, decided }) => decided && asked.about > 0)
    .flatMap(({ questions }) =>
      questions.flatMap((question) => question.votes.filter(({ choice }) => choice === question.decision?.option)),
    );
  return every(after(round, Math.max(since, putToAVote)), "noted").filter(
    (note) => !votes.some(({ by, at }) => by.id === note.by.id && at.getTime() > note.saidAt),
  );
}

function currentDiagnosis(round: Entry[]): Entry<"diagnosed"> | undefined {
  const last = latest(round, "diagnosed");
  if (!last) return undefined;
  const outdates = (fact: Entry): boolean => {
    if (fact.type === "not-reproduced" || (fact.type === "noted" && fact.stance === "wider")) return true;
    // A diagnosis that found nothing is worth repeating as soon as there is more to go on.
    const more = fact.type === "retry" || fact.type === "noted" || (fact.type === "added" && fact.newEvidence);
    return more && !foundAFault(last);
  };
  return after(round, last.asOf).some(outdates) ? undefined : last;
}

/** Questions about an old diagnosis lapse with it, unless the team has already ruled or objected on them. */
function superseded(ticket: Ticket, call: Call, diagnosis: Entry<"diagnosed"> | undefined): boolean {
  if (ticket.kind !== "bug" || !["design", "over-cap", "review-blocked"].includes(call.asked.reason)) return false;
  const touched = call.reopened || call.questions.some((question) => question.decision || onHold(question));
  return !touched && (!diagnosis || diagnosis.id > call.asked.id);
}

function pullOf(round: Entry[]): PullRequest | undefined {
  const opened = latest(round, "pr-opened");
  if (!opened) return undefined;
  const seen = every(after(round, opened.id), "pr-seen").findLast((fact) => fact.number === opened.number);
  const attempt = every(round, "attempted").find((fact) => fact.job === opened.job);
  const reverted = latest(after(round, opened.id), "reverted");
  return { opened, attempt, seen, reverted, state: reverted ? "closed" : (seen?.state ?? "open") };
}
