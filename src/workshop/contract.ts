/** What goes into the workshop and what comes out. All of it is plain JSON, because it crosses the job queue. */

export type Severity = "P0" | "P1" | "P2" | "P3";
export type Kind = "bug" | "feature";

export interface Image {
  mediaType: "image/png" | "image/jpeg" | "image/gif" | "image/webp";
  base64: string;
}

/** Everything that a worker may know about one ticket. */
export interface Brief {
  kind: Kind;
  summary: string;
  /** Screened, but still a stranger's text. */
  reports: { author: string; text: string; images: Image[] }[];
  /** From the decision record only (rule 14). */
  decisions: { question: string; answer: string; by: string[]; at: string }[];
  guidance: { author: string; text: string }[];
}

export interface Question {
  text: string;
  options: { label: string; impact: string }[];
}

export interface Diagnosis {
  outcome: "mechanical" | "needs-devteam" | "needs-info" | "cannot-reproduce" | "already-fixed" | "works-as-intended";
  severity: Severity;
  /** Touches payments, auth, permissions or other users' data. */
  sensitive: boolean;
  /** One line for the team, with no paths. */
  finding: string;
  /** For the writer and the ticket's history: the root cause and what shows it. */
  evidence: string;
  /** Each distinct failure that was found. */
  failures: string[];
  /** With needs-devteam: the part that can be fixed without any answer. */
  safePart: string | null;
  /** With needs-devteam: one to five. */
  questions: Question[];
  /** A draft for the player. It has not passed the outbox yet. */
  playerReply: string | null;
  /** Set by code, after it ran the worker's reproduction in a clean checkout and saw it fail. */
  reproduced: boolean;
  /** The script that showed it, so that code can try it again on a later commit. */
  reproduction: string | null;
}

export interface FixOrder {
  brief: Brief;
  diagnosis: Diagnosis | null;
  /** Only this part may be fixed, because the rest waits for a decision. */
  onlyPart: string | null;
  /** The patch of an open pull request or a kept attempt. The writer starts from it where it still applies. */
  previousPatch: string | null;
  /** Screened review comments, CI logs, and why the last attempt failed. */
  feedback: { from: string; text: string }[];
  /** The team decided that this ticket may pass the size cap. */
  capLifted: boolean;
}
