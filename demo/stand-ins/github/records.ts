export type Role = "admin" | "maintain" | "write" | "triage" | "read" | "none";
export type Scope =
  | "metadata"
  | "contents"
  | "issues"
  | "pull_requests"
  | "statuses"
  | "checks"
  | "actions"
  | "workflows"
  | "administration";
export type Permissions = Partial<Record<Scope, "read" | "write">>;

export interface Token {
  login: string;
  permissions: Permissions;
  /** The repositories that it is limited to, by name without the owner. */
  repositories?: string[];
}

export type Verdict = "APPROVED" | "CHANGES_REQUESTED" | "COMMENTED" | "DISMISSED" | "PENDING";

export interface Remark {
  id: number;
  author: string;
  body: string;
  at: string;
}

export interface Review extends Remark {
  state: Verdict;
  inline: (Remark & { path: string; line: number })[];
}

/** An issue, or the side of a pull request that is one. */
export interface Item {
  number: number;
  title: string;
  body: string;
  author: string;
  open: boolean;
  labels: string[];
  comments: Remark[];
  createdAt: string;
  updatedAt: string;
  gone?: "deleted" | "transferred";
  pull?: PullSide;
}

export interface PullSide {
  /** The repository that holds the branch. */
  from: string;
  branch: string;
  head: string;
  base: string;
  baseCommit: string;
  draft: boolean;
  mergedAt: string | null;
  mergeCommit: string | null;
  /** Null until someone has asked, as on GitHub. */
  mergeable: boolean | null;
  reviews: Review[];
}

export type PullItem = Item & { pull: PullSide };

/** A null conclusion means that it is still running. */
export interface CiResults {
  statuses?: { context: string; state: "success" | "failure" | "error" | "pending"; description?: string }[];
  /** Check runs of other services. */
  checks?: { name: string; conclusion: string | null; summary?: string }[];
  /** Actions runs of one job each. They show as check runs too. */
  runs?: { name: string; conclusion: string | null; log?: string }[];
}

export interface Release {
  id: number;
  tag: string;
  prerelease: boolean;
  /** Null for a draft. */
  publishedAt: string | null;
}

/** Rules on the default branch. Any ruleset requires a pull request. */
export interface Ruleset {
  approvals: number;
  /** True unless given. */
  dismissStale?: boolean;
  restrictUpdates?: boolean;
  bypass?: string[];
}

/** An error answer of the API. `malformed` marks the ones that a correct client never gets. */
export class Refusal extends Error {
  readonly status: number;
  readonly extra: { errors?: object[]; headers?: Record<string, string>; malformed?: boolean };

  constructor(status: number, message: string, extra: Refusal["extra"] = {}) {
    super(message);
    this.status = status;
    this.extra = extra;
  }
}
