import { imageSize } from "image-size";
import { expect, onTestFinished, test, vi } from "vitest";
import { weeklyChart } from "../../../src/stats/chart.ts";
import { statsOf } from "../../../src/stats/stats.ts";
import { statsText } from "../../../src/stats/wording.ts";
import { facts, flags, spend, tickets } from "../../../src/store/schema.ts";
import { openStore } from "../../../src/store/store.ts";
import type { Fact } from "../../../src/tickets/facts.ts";
import { Ledger } from "../../../src/tickets/ledger.ts";
import { storeConfig } from "../../support/stores.ts";

const march = (day: number) => new Date(Date.UTC(2027, 2, day));

test("the stats agree with a history whose figures are known", async () => {
  const { settings, secrets } = await storeConfig("postgres");
  const { db, close } = await openStore(settings, secrets);
  onTestFinished(close);
  const ticket = async (id: number, kind: "bug" | "feature", day: number, history: [number, object][]) => {
    await db.insert(tickets).values({ id, kind, threadId: `${id}`, nth: 1, reporterId: "1", createdAt: march(day) });
    await db
      .insert(facts)
      .values(history.map(([on, fact], at) => ({ ticketId: id, key: `${at}`, fact: fact as Fact, at: march(on) })));
    await db.insert(spend).values({ role: "write", ticketId: id, usd: id, at: march(day) });
  };
  const push = (day: number, number: number, lines: number): [number, object][] => [
    [day, { type: "attempted", job: `j${day}`, lines }],
    [day, { type: "pr-opened", job: `j${day}`, number }],
  ];
  const seen = (day: number, number: number, state: string): [number, object] => [
    day,
    { type: "pr-seen", number, state },
  ];
  await ticket(1, "bug", 1, [...push(2, 1, 99), ...push(3, 1, 10), seen(9, 1, "merged"), [11, { type: "shipped" }]]);
  await ticket(2, "bug", 2, [...push(5, 2, 20), seen(6, 2, "closed")]);
  await ticket(3, "feature", 3, [...push(8, 3, 40), seen(9, 3, "closed"), seen(10, 3, "open"), seen(10, 3, "merged")]);
  await ticket(4, "bug", 8, push(15, 4, 200));
  await ticket(5, "bug", -9, [...push(-8, 5, 7), seen(2, 5, "merged")]);
  await db.insert(spend).values({ role: "guard", usd: 0.5, at: march(4) });
  const flag = { revision: "", authorId: "", move: "", reason: "", at: march(4) };
  const rulings = ["released", "dismissed", "dismissed", null] as const;
  await db.insert(flags).values(rulings.map((ruling, at) => ({ ...flag, postId: `${at}`, ruling })));
  const ledger = new Ledger(db, () => {});
  await ledger.load();

  vi.useFakeTimers({ toFake: ["Date"], now: march(17) });
  const stats = await statsOf({ db, ledger }, 3).finally(() => vi.useRealTimers());
  expect(statsText(stats).split("\n")).toEqual([
    "**The last 3 weeks**, from 2027-03-01",
    "PRs: 4 opened, 2 merged, 1 closed, 1 still open.",
    "Merge rate: 67% (2 of 3 merged or closed).",
    "Kinds: 3 fixes, 1 feature.",
    "Median size: 30 changed lines outside tests.",
    "Median time from report to PR: 4 days. To release: 10 days.",
    "Cost per merged fix: $7, with failed attempts. Spent in all: $10.50.",
    "Flags: 4. 1 false alarm (released), 2 dismissed, 1 with no ruling.",
  ]);
  expect(stats.weeks.map(({ opened, merged }) => [opened, merged])).toEqual([
    [2, 1],
    [1, 2],
    [1, 0],
  ]);

  // The same bars under other dates differ only in their text, so this shows that the font is drawn.
  const chart = await weeklyChart(stats.weeks);
  expect(imageSize(chart)).toMatchObject({ type: "png", width: 1440 });
  expect(chart.equals(await weeklyChart(stats.weeks.map((week) => ({ ...week, start: march(40) }))))).toBe(false);
});
