import { literal } from "../discord/escape.ts";
import { count, oneLine } from "../platform/text.ts";
import type { Ending } from "../runs/runs.ts";
import { opening, tellingOf } from "../runs/summary.ts";
import type { Telling } from "../studio/studio.ts";
import type { Account, Item } from "./account.ts";
import type { Iteration } from "./journal.ts";
import { findingsPage, totalsLine } from "./notes.ts";
import type { Offer } from "./offer.ts";

export type Digest = Telling & { text: string };

/** Discord takes 2,000 characters, and a halt's mentions come last. */
const room = 1700;

/** Rule 26. The findings in full go with it, since those that rule 9 keeps private are on no tracker. */
export function iterationDigest(account: Account, iteration: Iteration): Digest {
  const light = newIn(account, iteration).some(({ withheld }) => withheld) ? "🔴" : "🟢";
  const totals = totalsLine(account.totals, account.run.budget);
  return digest([`${light} **Autopilot, iteration ${iteration.number}.** So far: ${totals}`], account, iteration);
}

/** It is also the digest of the iteration in which the run ended, if there is one. */
export function closingDigest(
  account: Account,
  iteration: Iteration | undefined,
  { ending, offer, folder }: { ending: Ending; offer: Offer; folder: string },
): Digest {
  const offered =
    "url" in offer ? `[Draft PR](${offer.url})` : `No PR for them. ${literal(oneLine(offer.whyNot, 150))}`;
  const head = [
    `${opening("Autopilot", ending)} ${totalsLine(account.totals, account.run.budget)}`,
    `Notes: \`${folder}\`. ${offered}`,
  ];
  const { text, files = [] } = digest(head, account, iteration);
  const telling = tellingOf(ending);
  return { text, loud: telling.loud, files: [...files, ...(telling.files ?? [])] };
}

function newIn({ items }: Account, { number, startedAt }: Iteration): Item[] {
  return items.filter(({ found, pull }) => found?.iteration === number || (pull && pull.at >= new Date(startedAt)));
}

function digest(head: string[], account: Account, iteration: Iteration | undefined): Digest {
  if (!iteration) return { text: head.join("\n") };
  const items = newIn(account, iteration);
  const flagged = iteration.explored?.flagged.length ?? 0;
  const { failuresInARow } = account.totals;
  const lines = [
    ...head,
    ...(flagged > 0 ? [`🔴 The guard withheld ${count(flagged, "page")}. See findings.md.`] : []),
    ...(failuresInARow > 0 ? [`🟡 ${count(failuresInARow, "failed fix", "failed fixes")} in a row.`] : []),
  ];
  for (const [index, item] of items.entries()) {
    const line = lineOf(item);
    const fits = [...lines, line].join("\n").length < room;
    lines.push(fits ? line : `…and ${items.length - index} more.`);
    if (!fits) break;
  }
  const attach = flagged > 0 || items.some(({ found }) => found);
  const files = attach ? [{ name: "findings.md", text: findingsPage(account, iteration, "team") }] : undefined;
  return { text: lines.join("\n"), files };
}

function lineOf({ title, issue, pull, withheld, next }: Item): string {
  const draft = pull ? ` [Draft PR](${pull.url})${pull.unsafe ? " It is risky: `safety:review-needed`." : ""}` : "";
  const name = `${issue ? `Issue ${issue}: ` : ""}${literal(oneLine(title, 100).replace(/\.$/, ""))}`;
  return `${withheld || pull?.unsafe ? "🔴" : "🟡"} ${name}. ${next}${draft}`;
}
