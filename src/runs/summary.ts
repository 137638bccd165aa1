import { literal } from "../discord/escape.ts";
import { maskTokens } from "../guard/mask.ts";
import { count, dollars, firstLine, oneLine } from "../platform/text.ts";
import { spent } from "../spend/meter.ts";
import type { Studio, Telling } from "../studio/studio.ts";
import type { Entry, Ticket } from "../tickets/facts.ts";
import { labelOf } from "../tickets/names.ts";
import type { Snags } from "./dispatch.ts";
import type { Ending, Run } from "./runs.ts";

/** In place of a handle, which cannot hold a space. */
export const theSchedule = "the schedule";

export const endings: Record<Ending["reason"], string> = {
  done: "finished",
  stopped: "stopped",
  deadline: "ended on time",
  budget: "ended at its budget",
  halted: "halted",
};

export function opening(subject: string, { reason, detail }: Ending): string {
  const light = reason === "done" ? "🟢" : reason === "halted" ? "🔴" : "🟡";
  return `${light} **${subject} ${endings[reason]}.** ${literal(oneLine(firstLine(detail), 400))}`.trimEnd();
}

/** A halt is loud. What follows its first line, such as a red test run, is attached. */
export function tellingOf({ reason, detail }: Ending): Telling {
  const files = detail === firstLine(detail) ? [] : [{ name: "output.txt", text: maskTokens(detail) }];
  return { loud: reason === "halted", files };
}

/** Rule 26: one message for the whole run. */
export async function reportRun(studio: Studio, run: Run, ending: Ending, snags: Snags): Promise<void> {
  const tickets = studio.ledger.all();
  const those = (did: (fact: Entry) => boolean): Ticket[] =>
    tickets.filter(({ facts }) => facts.some((fact) => fact.at >= run.row.startedAt && did(fact)));
  const tally = (list: Ticket[], one: string, many?: string): string =>
    list.length === 0
      ? ""
      : `${count(list.length, one, many)} (${list.slice(0, 10).map(labelOf).join(", ")}${list.length > 10 ? ", …" : ""}).`;
  const results = [
    tally(
      those((fact) => fact.type === "pr-opened"),
      "draft PR",
    ),
    tally(
      those((fact) => fact.type === "asked" || fact.type === "push-held"),
      "decision for you",
      "decisions for you",
    ),
    tally(
      those(
        (fact) => fact.type === "diagnosed" && !fact.diagnosis.reproduced && fact.diagnosis.outcome !== "mechanical",
      ),
      "report showed no fault",
      "reports showed no fault",
    ),
    tally(
      those((fact) => fact.type === "attempted" && fact.outcome === "failed"),
      "attempt failed",
      "attempts failed",
    ),
    tally(
      those((fact) => fact.type === "attempted" && fact.outcome === "over-budget"),
      "ticket is at its own budget",
      "tickets are at their own budgets",
    ),
  ].filter(Boolean);
  const setAside = tickets
    .filter(({ id }) => snags.has(id))
    .slice(0, 5)
    .map((ticket) => `🟡 ${labelOf(ticket)} waits: ${literal(oneLine(snags.get(ticket.id) ?? "", 180))}`);
  // Nobody is waiting to hear that a scheduled run found nothing to do.
  if (run.row.startedBy === theSchedule && ending.reason === "done" && results.length + setAside.length === 0) return;
  const cost = `Spent ${dollars(await spent(studio.db, { runId: run.id }))} of ${dollars(run.row.budget)}.`;
  const first = [opening("Run", ending), results.join(" ") || "Nothing new.", cost].join(" ");
  await studio.community.tell(`run:${run.id}`, [first, ...setAside].join("\n"), tellingOf(ending));
}
