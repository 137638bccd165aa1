import type { Diagnosis, Kind, Severity } from "../workshop/contract.ts";

export interface Member {
  id: string;
  handle: string;
}

/** What the code does once an option wins. `keep` changes nothing about the work, so a kept patch stays good. */
export type Effect = "build" | "keep" | "lift-cap" | "hand-over" | "decline" | Severity;

export interface Option {
  label: string;
  impact: string;
  effect: Effect;
}

export type CallReason = "design" | "feature" | "over-cap" | "review-blocked" | "objection" | "severity" | "cap";

/** Names one wording of one question. Votes and decisions bind to it. */
export interface Ballot {
  call: number;
  question: number;
  version: number;
}

export type Choice = number | "hold" | "withdrawn";

export type AttemptOutcome =
  | "proven"
  | "over-cap"
  | "review-blocked"
  | "sensitive"
  | "failed"
  | "over-budget"
  /** It was proven, but not on the code as it stands now. */
  | "outdated";

/** `asOf` is the id of the last fact that the worker's brief took in. */
export type Fact =
  | {
      type: "reported";
      postId: string;
      area: string;
      summary: string;
      impact: string;
      severity: Severity;
      sensitive: boolean;
      regressionOf: number | null;
    }
  /** More about the same thing: from its own thread, or `from` a duplicate. */
  | { type: "added"; playerId: string; severity: Severity; sensitive: boolean; newEvidence: boolean; from?: number }
  | { type: "removed"; from: number }
  | { type: "duplicate"; of: number }
  | { type: "unlinked"; by: Member | null }
  | { type: "incident"; players: number }
  | { type: "labelled"; stop: string | null }
  | { type: "severity"; severity: Severity; by: Member }
  | { type: "diagnosed"; diagnosis: Diagnosis; base: string; asOf: number; runId: string }
  | { type: "not-reproduced"; base: string }
  | {
      type: "attempted";
      mandate: string;
      outcome: AttemptOutcome;
      detail: string;
      job: string;
      base: string;
      files: string[];
      /** A proven patch's changed lines outside tests. */
      lines?: number;
      /** Only the part that needs no decision. */
      partial: boolean;
      /** An earlier attempt's patch, proved again on a newer base. */
      reproved: boolean;
      asOf: number;
      runId: string;
    }
  | {
      type: "asked";
      reason: CallReason;
      /** The fact that raised the call, or 0 when a member did. */
      about: number;
      context: string;
      questions: { text: string; options: Option[] }[];
    }
  | { type: "reworded"; ballot: Ballot; text: string; by: Member }
  | { type: "option-added"; ballot: Ballot; option: Option; by: Member }
  | { type: "voted"; ballot: Ballot; choice: Choice; by: Member; link: string }
  | { type: "decided"; ballot: Ballot; option: number; by: Member[]; link: string }
  | { type: "undecided"; decision: number; onHold: boolean }
  | {
      type: "noted";
      noteId: string;
      stance: "objection" | "wider" | "guidance";
      text: string;
      by: Member;
      link: string;
      /** When it was written or last edited, in milliseconds. The bot may hear it much later. */
      saidAt: number;
    }
  | { type: "held"; on: boolean; by: Member }
  | { type: "retry"; by: Member | null }
  | { type: "taken-over"; by: Member }
  | { type: "closed"; reason: string; by: Member | null }
  | { type: "push-held"; job: string; reasons: string[] }
  | { type: "push-approved"; job: string; by: Member }
  | { type: "pushing"; job: string; commit: string }
  | { type: "push-refused"; job: string; detail: string }
  | { type: "pr-opened"; job: string; number: number; url: string; unsafe: boolean }
  | {
      type: "pr-seen";
      number: number;
      state: "open" | "merged" | "closed";
      ci: "green" | "red" | "pending" | "none";
      conflict: boolean;
      head: string;
      mergeCommit: string | null;
    }
  /** A person took the merged change out again before it shipped. */
  | { type: "reverted" }
  | { type: "feedback"; postId: string }
  | { type: "shipped"; version: string | null; by: Member | null }
  | { type: "works"; playerId: string }
  | { type: "still-broken"; playerId: string };

export type FactType = Fact["type"];
export type Entry<T extends FactType = FactType> = Extract<Fact, { type: T }> & { id: number; key: string; at: Date };

export interface Ticket {
  id: number;
  kind: Kind;
  threadId: string;
  nth: number;
  reporterId: string;
  createdAt: Date;
  /** Oldest first. The first is always `reported`. */
  facts: readonly Entry[];
}

export function every<T extends FactType>(facts: readonly Entry[], ...types: T[]): Entry<T>[] {
  return facts.filter((fact) => types.includes(fact.type as T)) as Entry<T>[];
}

export function latest<T extends FactType>(facts: readonly Entry[], ...types: T[]): Entry<T> | undefined {
  return facts.findLast((fact) => types.includes(fact.type as T)) as Entry<T> | undefined;
}

export function after(facts: readonly Entry[], id: number): Entry[] {
  return facts.filter((fact) => fact.id > id);
}

export function reportOf(ticket: Ticket): Entry<"reported"> {
  return ticket.facts[0] as Entry<"reported">;
}

export function lastFactId(ticket: Ticket): number {
  return ticket.facts.at(-1)?.id ?? 0;
}

/** "Still broken" starts the ticket over; this is what has happened since. */
export function currentRound(ticket: Ticket): Entry[] {
  return after(ticket.facts, latest(ticket.facts, "still-broken")?.id ?? 0);
}

/** Its facts, less what came from a duplicate whose link was undone. */
export function ownFacts({ facts }: Ticket): readonly Entry[] {
  const unlinked = every(facts, "removed").map(({ from }) => from);
  return unlinked.length === 0
    ? facts
    : facts.filter((fact) => fact.type !== "added" || !unlinked.includes(fact.from ?? 0));
}
