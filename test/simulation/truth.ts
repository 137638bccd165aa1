/** What really happened, as the fakes saw it and people did it. Nothing here is read from the bot's own record. */

export const team = ["11", "12", "13"].map((id) => ({ id, handle: `dev${id}` }));
export const quorum = 2;

/** What a worker finds when it looks. Triage cannot see the last three. */
export type Nature = "plain" | "design" | "design-with-safe-part" | "no-fault" | "feature" | Hidden;
type Hidden = "grave" | "sensitive" | "sensitive-to-fix";

export interface Message {
  id: string;
  author: string;
  text: string;
  editedAt?: string;
}

export interface Question {
  /** The vote buttons' address, without the wording and the choice. */
  address: string[];
  text: string;
  options: string[];
  version: number;
  shownAt: number;
  votes: Map<string, { choice: string; at: number }>;
}

export interface Pull {
  number: number;
  report: Report;
  state: "open" | "merged" | "closed";
  head: string;
  ci: "green" | "red";
  release?: string;
}

export class Report {
  messages: Message[] = [];
  deleted = false;
  holders = new Set<string>();
  handsOff: "closed" | "taken over" | undefined;
  raised = false;
  questions: Question[] = [];
  objections: { by: string; at: number }[] = [];
  diagnosedAt = 0;
  jobs = 0;
  failures = 0;
  /** Things that were true at some time, so that a player may have been told of them. */
  once = new Set<string>();
  heard: { text: string; nonce: string }[] = [];
  id: string;
  name: string;
  owner: string;
  topic: string;
  nature: Nature;

  constructor(given: Pick<Report, "id" | "name" | "owner" | "topic" | "nature">) {
    Object.assign(this, given);
  }
}

export class Truth {
  reports: Report[] = [];
  pulls: Pull[] = [];
  /** Each wording of each post carries a serial number. These have passed the guard, or the team released them. */
  cleared = new Set<string>();
  dismissed = new Set<string>();
  /** Proven patches, by their tree. */
  proven = new Map<string, { report: Report; partial: boolean; answers: string[] }>();
  topicObjections: { topic: string; by: string; at: number }[] = [];
  failuresInARow = new Map<string, number>();
  paused = false;
  steps: string[] = [];
  violations: string[] = [];
  counts: Record<string, number> = {};
  #clock = 0;

  now() {
    return ++this.#clock;
  }

  count(what: string) {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
  }

  /** Recorded rather than thrown, because the bot would catch an error and carry on. */
  violate(rule: string) {
    this.violations.push(rule);
    this.steps.push(`    VIOLATION: ${rule}`);
  }

  about(topic: string) {
    return this.reports.filter((report) => report.topic === topic);
  }
}

export const serialsIn = (text: string) => text.match(/words-\d+/g) ?? [];

/** Rule 13, counted afresh: the label of the option that stands. */
export function winnerOf({ votes, options }: Question): string | undefined {
  const cast = [...votes.values()].map(({ choice }) => choice).filter((choice) => choice !== "withdrawn");
  return cast.length >= quorum && new Set(cast).size === 1 ? options[Number(cast[0])] : undefined;
}
