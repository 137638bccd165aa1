import fc from "fast-check";
import { expect, test } from "vitest";
import { dashboard, page } from "../../src/dashboard/board.ts";

const team = { members: ["1", "2"], quorum: 2 };
const scene = { team, drafts: [], openDrafts: 8, running: "run" };
const quiet = {
  quarantined: 0,
  waiting: 0,
  answered: 0,
  needAPerson: 0,
  gaps: [],
  told: new Map(),
  spentToday: 3.12,
  dayBudget: 50,
};
const by = { id: "1", handle: "_dev_" };
const question = { text: "Who may loot them?", options: [{ label: "A", impact: "", effect: "build" }] };
const fates = {
  fresh: [],
  grave: [{ type: "severity", severity: "P0", by }],
  asked: [{ type: "asked", reason: "cap", about: 1, context: "", questions: [question] }],
  shipped: [{ type: "shipped", version: "v1.8.2", by }],
};

function ticket(id, summary, fate) {
  const reported = {
    type: "reported",
    area: "",
    summary,
    impact: "",
    severity: "P2",
    sensitive: false,
    regressionOf: null,
  };
  const facts = [reported, ...fates[fate]].map((fact, index) => ({
    ...fact,
    id: id * 10 + index,
    key: `${index}`,
    at: new Date(),
  }));
  return { id, kind: "bug", threadId: `${id}`, nth: 1, reporterId: "9", createdAt: new Date(), facts };
}

test("rule 25: status first, one line an item, every light, and no paths or line numbers", () => {
  const tickets = [
    ticket(35, "Nearby list drops pilots.", "shipped"),
    ticket(41, "Crash in src/towing.js:12 at line 40", "asked"),
  ];
  const { content, components } = dashboard(
    tickets,
    { ...scene, running: undefined },
    { ...quiet, answered: 6, needAPerson: 1, told: new Map([[35, 2]]) },
  );
  expect(content).toMatchInlineSnapshot(`
    "**1 thing needs you.**
    🔴 B-41 Crash in the code at the code. Who may loot them? 0 of 2 votes.
    🟡 Nothing in progress.
    🟢 B-35 Nearby list drops pilots. Shipped in v1.8.2. 2 players told.
    📚 6 answered, 1 needs a person.
    Today: $3.12 of $50"
  `);
  expect(components.map((row) => row.components.map(({ label }) => label))).toEqual([
    ["Decide B-41"],
    ["Run", "Pause", "More"],
  ]);
});

test("rule 25: with 500 open tickets of any wording it fits one message, the gravest lead, and More reaches every one", () => {
  const wording = fc.oneof(
    fc.string({ maxLength: 120, size: "max" }),
    fc.constantFrom("*_~|".repeat(30), "\n# big\n@everyone", "😀".repeat(60)),
  );
  fc.assert(
    fc.property(fc.array(wording, { minLength: 1, maxLength: 8 }), (summaries) => {
      const tickets = Array.from({ length: 500 }, (_, index) =>
        ticket(index + 1, summaries[index % summaries.length], Object.keys(fates)[index % 4]),
      );
      const gaps = summaries.map((topic) => ({
        topic,
        link: `https://discord.com/channels/${"1".repeat(19)}/${"2".repeat(19)}`,
      }));
      const busy = {
        ...quiet,
        quarantined: 400,
        waiting: 900,
        needAPerson: 70,
        gaps,
        pausedBy: "_".repeat(32),
        modelDown: true,
      };
      const { content, components } = dashboard(tickets, scene, busy);
      expect(content.length).toBeLessThanOrEqual(2000);
      expect(components.length).toBeLessThanOrEqual(5);
      expect(content).toMatch(/^\*\*251 things need you\.\*\*\n-# .*\n🔴 400 posts.*\n🔴 B-2 /);
      expect(
        content
          .split("\n")
          .slice(2, -1)
          .every((line) => /^(🔴|🟡|🟢|📚) /u.test(line)),
      ).toBe(true);
      for (const light of ["🔴", "🟡", "🟢"]) expect(content).toMatch(new RegExp(`${light} B-\\d+`));

      const pages = Number(/of (\d+)/.exec(page(tickets, scene, busy, "", 0).content)[1]);
      const listed = Array.from(
        { length: pages },
        (_, number) => page(tickets, scene, busy, "x".repeat(120), number).content,
      );
      expect(Math.max(...listed.map(({ length }) => length))).toBeLessThanOrEqual(2000);
      expect(new Set(listed.join("\n").match(/^\S+ B-\d+/gmu)).size).toBe(500);
    }),
    { seed: 25, numRuns: 8 },
  );
});
