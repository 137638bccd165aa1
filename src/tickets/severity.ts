import type { Decision } from "../decisions/calls.ts";
import type { Severity } from "../workshop/contract.ts";
import { ownFacts, type Ticket } from "./facts.ts";

export const severities = ["P0", "P1", "P2", "P3"] as const;

export function isSeverity(text: string): text is Severity {
  return (severities as readonly string[]).includes(text);
}

export function isGrave(severity: Severity): boolean {
  return severity < "P2";
}

/** Rule 9. A model can only raise it. One member can set it unless it is grave; then lowering takes a decision. */
export function severityOf(ticket: Ticket, decisions: Decision[]): Severity {
  let now: Severity = "P3";
  const whenAsked = new Map<number, Severity>();
  for (const fact of ownFacts(ticket)) {
    const said = fact.type === "diagnosed" ? fact.diagnosis.severity : "severity" in fact ? fact.severity : undefined;
    if (said && (said < now || (fact.type === "severity" && !isGrave(now)))) now = said;
    if (fact.type === "asked") whenAsked.set(fact.id, now);
    if (fact.type !== "decided") continue;
    // A vote to lower a P1 says nothing about the P0 that it has since become.
    const effect = decisions.find((decision) => decision.fact === fact)?.option.effect;
    if (effect && isSeverity(effect) && now === whenAsked.get(fact.ballot.call)) now = effect;
  }
  return now;
}

/** Rule 9. Once any pass has seen payments, auth, permissions or other users' data, that stands. */
export function isSensitive(ticket: Ticket): boolean {
  return ownFacts(ticket).some(
    (fact) =>
      ("sensitive" in fact && fact.sensitive) ||
      (fact.type === "diagnosed" && fact.diagnosis.sensitive) ||
      (fact.type === "attempted" && fact.outcome === "sensitive"),
  );
}
