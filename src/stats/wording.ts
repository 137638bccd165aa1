import { count, dollars } from "../platform/text.ts";
import type { Pull, Stats } from "./stats.ts";

const none = "none yet";

export function statsText({ weeks, pulls, usd, bugUsd, flags }: Stats): string {
  const those = (state: Pull["state"]): Pull[] => pulls.filter((pull) => pull.state === state);
  const [merged, closed] = [those("merged").length, those("closed").length];
  const fixes = pulls.filter(({ ticket }) => ticket.kind === "bug");
  const mergedFixes = fixes.filter(({ state }) => state === "merged").length;
  const rate = `${Math.round((100 * merged) / (merged + closed))}% (${merged} of ${merged + closed} merged or closed)`;
  const sizes = pulls.flatMap(({ lines }) => lines ?? []);
  // A ticket with a second PR counts once, by its first.
  const timeTo = (end: (pull: Pull) => Date | undefined): string => {
    const waits = new Map<number, number>();
    for (const pull of pulls.toReversed()) {
      const at = end(pull);
      if (at) waits.set(pull.ticket.id, at.getTime() - pull.ticket.createdAt.getTime());
    }
    return waits.size > 0 ? span(median([...waits.values()])) : none;
  };
  return [
    `**The last ${count(weeks.length, "week")}**, from ${weeks[0]?.start.toISOString().slice(0, 10)}`,
    `PRs: ${pulls.length} opened, ${merged} merged, ${closed} closed, ${those("open").length} still open.`,
    `Merge rate: ${merged + closed > 0 ? rate : none}.`,
    `Kinds: ${count(fixes.length, "fix", "fixes")}, ${count(pulls.length - fixes.length, "feature")}.`,
    `Median size: ${sizes.length > 0 ? `${count(median(sizes), "changed line")} outside tests` : none}.`,
    `Median time from report to PR: ${timeTo(({ openedAt }) => openedAt)}. To release: ${timeTo(({ shippedAt }) => shippedAt)}.`,
    `Cost per merged fix: ${mergedFixes > 0 ? `${dollars(bugUsd / mergedFixes)}, with failed attempts` : none}. Spent in all: ${dollars(usd)}.`,
    `Flags: ${flags.all}. ${count(flags.released, "false alarm")} (released), ${flags.dismissed} dismissed, ${flags.all - flags.released - flags.dismissed} with no ruling.`,
  ].join("\n");
}

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? 0) + (sorted[Math.ceil(middle)] ?? 0)) / 2;
}

function span(ms: number): string {
  const minutes = Math.round(ms / 60_000);
  if (minutes < 120) return minutes < 1 ? "under a minute" : count(minutes, "minute");
  return minutes < 48 * 60 ? count(Math.round(minutes / 60), "hour") : count(Math.round(minutes / 1440), "day");
}
