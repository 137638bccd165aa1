import { after, currentRound, type Entry, every, latest, type Ticket } from "../tickets/facts.ts";
import { foundAFault, progressOf } from "../tickets/progress.ts";
import { statusOf } from "../tickets/status.ts";
import * as words from "./player-words.ts";
import type { Draft } from "./queue.ts";

export interface Notice extends Pick<Draft, "draft" | "author" | "purpose" | "evidence"> {
  /** The fact that makes it true. */
  basis: number;
  /** A correction is only sent where a message that stood on one of these facts went out. */
  corrects?: number[];
}

/**
 * What the reporters of `ticket` should have heard, given where it stands now. A duplicate's thread gets only
 * fixed words, so that nothing from one player's thread is repeated in another's.
 */
export function noticesFor(ticket: Ticket, ownThread: boolean): Notice[] {
  const status = statusOf(ticket);
  const { diagnosis, pull, calls } = progressOf(ticket);
  const round = currentRound(ticket);
  const pushes = every(round, "pr-opened");
  const withdrawn = (basis: number): Notice => ({ basis, draft: words.notTaken, corrects: pushes.map(({ id }) => id) });

  switch (status.name) {
    case "shipped":
      return [
        { basis: status.shipped.id, draft: words.shipped(ticket.kind, status.shipped.version), purpose: "shipped" },
      ];
    case "declined":
      return [{ basis: status.decision.id, draft: words.declined }];
    case "closed":
      return status.closed.by ? [{ basis: status.closed.id, draft: words.closed }] : [];
    case "pr-closed":
      return [withdrawn(status.pull.seen?.id ?? 0)];
    case "no-fault":
      return [...reopening(ticket), ...(diagnosis ? finding(diagnosis, ownThread, words.noFault[status.outcome]) : [])];
    case "to-fix":
    case "to-push":
    case "in-review":
      break;
    default:
      return reopening(ticket);
  }

  const notices = reopening(ticket);
  if (diagnosis?.diagnosis.reproduced) {
    const denials = every(round, "diagnosed").filter(
      (fact) => !foundAFault(fact) && fact.diagnosis.outcome !== "needs-info",
    );
    notices.push({ basis: diagnosis.id, draft: words.foundAfterAll, corrects: denials.map(({ id }) => id) });
  }
  if (diagnosis?.diagnosis.outcome === "mechanical") notices.push(...finding(diagnosis, ownThread, undefined));
  const call = calls.findLast(({ asked }) => asked.reason === "design" || asked.reason === "feature");
  if (call?.decided) {
    const basis = Math.max(...call.questions.map(({ decision }) => decision?.id ?? 0));
    // With a PR open, this is news only to those who were told that the team is thinking again.
    const corrects = pull && every(round, "undecided").flatMap(({ id }) => (id > pull.opened.id ? id : []));
    if (round.some(({ id }) => id === basis)) notices.push({ basis, draft: words.settled[ticket.kind], corrects });
  }
  // An amendment is the same PR, and not news to a player.
  const first = pushes.find(({ number }) => number === pull?.opened.number);
  if (status.name === "in-review" && first) notices.push({ basis: first.id, draft: words.drafted[ticket.kind] });
  return notices;
}

function reopening(ticket: Ticket): Notice[] {
  const broken = latest(ticket.facts, "still-broken");
  const shipped = every(ticket.facts, "shipped").map(({ id }) => id);
  const closed = latest(currentRound(ticket), "closed");
  const [retried] = closed ? every(after(ticket.facts, closed.id), "retry") : [];
  return [
    ...(broken ? [{ basis: broken.id, draft: words.reopened, corrects: shipped }] : []),
    ...(closed && retried ? [{ basis: retried.id, draft: words.notClosed, corrects: [closed.id] }] : []),
  ];
}

function finding({ id, diagnosis }: Entry<"diagnosed">, ownThread: boolean, fixedWords: string | undefined): Notice[] {
  if (!ownThread || !diagnosis.playerReply) return fixedWords ? [{ basis: id, draft: fixedWords }] : [];
  const evidence = `Outcome: ${diagnosis.outcome}. Reproduced: ${diagnosis.reproduced ? "yes" : "no"}. Nothing is promised or released. ${diagnosis.finding}`;
  return [{ basis: id, draft: diagnosis.playerReply, author: "model", evidence }];
}
