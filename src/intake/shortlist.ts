import MiniSearch from "minisearch";
import { reportOf, type Ticket } from "../tickets/facts.ts";
import type { Ledger } from "../tickets/ledger.ts";
import { isOpen, statusOf } from "../tickets/status.ts";

interface Index {
  search: MiniSearch;
  size: number;
}

const indexes = new WeakMap<Ledger, Index>();
const picks = { matching: 12, newest: 8, queryWords: 200 };

/** A report may join an open ticket that is going somewhere, or point at a fix that did not hold. */
export function canBeMatched(ticket: Ticket): boolean {
  const { name } = statusOf(ticket);
  return name === "shipped" || name === "merged" || (isOpen(ticket) && name !== "no-fault");
}

/** The tickets that a new report might repeat. The newest are always in: a burst comes in many words and languages. */
export function shortlist(ledger: Ledger, text: string): Ticket[] {
  const all = ledger.all();
  const index = indexes.get(ledger) ?? { search: new MiniSearch({ fields: ["text"] }), size: 0 };
  indexes.set(ledger, index);
  // Tickets are only ever added, so the index catches up from where it stopped.
  index.search.addAll(
    all
      .slice(index.size)
      .map((ticket) => ({ id: ticket.id, text: `${reportOf(ticket).area} ${reportOf(ticket).summary}` })),
  );
  index.size = all.length;

  const words = [...new Set(text.toLowerCase().match(/[\p{L}\p{N}]{3,30}/gu))].slice(0, picks.queryWords);
  // A word's stem is close to its first letters, so "wrecks" finds "wreck".
  const stems = words.map((word) => word.slice(0, Math.max(4, word.length - 3)));
  const matching = index.search.search(stems.join(" "), { prefix: true }).flatMap(({ id }) => ledger.get(id) ?? []);
  const newest = all.slice(-100).filter(canBeMatched).slice(-picks.newest);
  return [...new Set([...matching.filter(canBeMatched).slice(0, picks.matching), ...newest])];
}
