import type { Ticket } from "./facts.ts";

export function labelOf({ kind, id }: Pick<Ticket, "kind" | "id">): string {
  return `${kind === "bug" ? "B" : "F"}-${id}`;
}

/** The ticket ids that a text names, however they are typed: B-41, b41, F-12. */
export function idsNamedIn(text: string): number[] {
  return [...text.matchAll(/(?<![\w-])[bf]-?(\d{1,9})(?![\w-])/gi)].map((match) => Number(match[1]));
}

export function issueThread(number: number): string {
  return `issue-${number}`;
}

export function pullThread(number: number): string {
  return `pull-${number}`;
}

export function issueNumberOf(threadId: string): number | undefined {
  return threadId.startsWith("issue-") ? Number(threadId.slice("issue-".length)) : undefined;
}

export function onDiscord(threadId: string): boolean {
  return /^\d+$/.test(threadId);
}

/** Rule 2. A thread's second ticket needs a branch of its own, so it gets a suffix. */
export function branchOf({ kind, threadId, nth }: Ticket): string {
  const issue = issueNumberOf(threadId);
  if (issue !== undefined) return `auto/fix-issue-${issue}`;
  return `${kind === "bug" ? "fix/dc" : "feat/fr"}-${threadId}${nth > 1 ? `-${nth}` : ""}`;
}

export function fromAnIssue(ticket: Ticket): boolean {
  return issueNumberOf(ticket.threadId) !== undefined;
}
