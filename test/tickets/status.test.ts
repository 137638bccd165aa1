import fc from "fast-check";
import { expect, test } from "vitest";
import { callsOf } from "../../src/decisions/calls.ts";
import { severityCall } from "../../src/decisions/questions.ts";
import { type Choice, every, latest, type Ticket } from "../../src/tickets/facts.ts";
import { hasOpenDraft, plan, playersOf } from "../../src/tickets/plan.ts";
import { progressOf } from "../../src/tickets/progress.ts";
import { severityOf } from "../../src/tickets/severity.ts";
import { statusOf } from "../../src/tickets/status.ts";
import { add, member, note, pair, reported, seen, step, twoQuestions, vote } from "./record.ts";

const by = member("ana");
const nameOf = (ticket: Ticket) => statusOf(ticket).name;
const carry = (ticket: Ticket, o: Parameters<typeof step>[1] = {}) => {
  for (let steps = 0; step(ticket, o); steps++) expect(steps).toBeLessThan(12);
  return ticket;
};
const ifOpenPull = (act: (ticket: Ticket) => unknown) => (ticket: Ticket) => hasOpenDraft(ticket) && act(ticket);

const moves = {
  step: (ticket: Ticket) => step(ticket),
  design: (ticket: Ticket) => step(ticket, { found: twoQuestions }),
  safePart: (ticket: Ticket) => step(ticket, { found: { ...twoQuestions, safePart: "This much." } }),
  fails: (ticket: Ticket) => step(ticket, { outcome: "failed" }),
  overCap: (ticket: Ticket) => step(ticket, { outcome: "over-cap" }),
  sensitive: (ticket: Ticket) => step(ticket, { found: { sensitive: true } }),
  objection: (ticket: Ticket) => note(ticket, "cho", "objection"),
  wider: (ticket: Ticket) => note(ticket, "ben", "wider"),
  retry: (ticket: Ticket) => add(ticket, { type: "retry", by }),
  hold: (ticket: Ticket) => add(ticket, { type: "held", on: !latest(ticket.facts, "held")?.on, by }),
  raise: (ticket: Ticket) => add(ticket, { type: "severity", severity: "P1", by }),
  lower: (ticket: Ticket) => add(ticket, { type: "severity", severity: "P3", by }),
  red: ifOpenPull((ticket) => seen(ticket, { ci: "red" })),
  comment: ifOpenPull((ticket) => add(ticket, { type: "feedback", postId: "comment" })),
  closePull: ifOpenPull((ticket) => seen(ticket, { state: "closed" })),
};
const ballot = fc.record({
  who: fc.constantFrom(pair.members, pair.members, pair.members, ["ana"]),
  choice: fc.constantFrom<Choice>(0, 0, 0, 1, "hold"),
  nth: fc.integer({ min: -2, max: 2 }),
});
const move = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom<keyof typeof moves>("step", "step", "design", "safePart") },
  { weight: 2, arbitrary: fc.constantFrom(...(Object.keys(moves) as (keyof typeof moves)[])) },
  { weight: 3, arbitrary: ballot },
);
const life = fc.record({
  kind: fc.constantFrom("bug", "bug", "feature"),
  history: fc.array(move, { maxLength: 40, size: "max" }),
});
type Life = typeof life extends fc.Arbitrary<infer T> ? T : never;

function live({ kind, history }: Life, id = 1, check: (ticket: Ticket) => void = () => undefined) {
  const ticket = reported(kind, "P2", id);
  for (const each of history) {
    if (typeof each === "string") moves[each](ticket);
    else vote(ticket, each.who, each.choice, each.nth);
    check(ticket);
  }
  return ticket;
}

test("rules 9, 10, 14 and 15: in any history, code is written or pushed only when nothing forbids it, and the work ends", () => {
  let pushes = 0;
  const check = (ticket: Ticket) => {
    const status = statusOf(ticket);
    if (status.name !== "to-fix" && status.name !== "to-push") return;
    const { facts } = ticket;
    const calls = callsOf(ticket);
    const diagnosed = latest(facts, "diagnosed");
    expect(latest(facts, "held")?.on).not.toBe(true);
    expect(every(facts, "severity").map(({ severity }) => severity)).not.toContain("P1");
    expect(every(facts, "diagnosed").some(({ diagnosis }) => diagnosis.sensitive)).toBe(false);
    expect(every(facts, "pr-seen").map(({ state }) => state)).not.toContain("closed");
    if (latest(facts, "pr-opened", "pr-seen")?.type === "pr-seen")
      expect(latest(facts, "pr-opened", "retry")?.type).toBe("retry");
    if (ticket.kind === "feature") expect(calls[0]?.questions[0]?.decision?.option).toBe(0);
    const partial = status.name === "to-fix" ? status.onlyPart !== null : status.attempt.partial;
    if (diagnosed?.diagnosis.outcome === "needs-devteam" && !partial)
      expect(calls.find(({ asked }) => asked.about === diagnosed.id)?.decided).toBe(true);
    const objection = every(facts, "noted").findLast(({ stance }) => stance === "objection");
    if (objection)
      expect(
        calls.some(({ asked, decided }) => asked.reason === "objection" && asked.id > objection.id && decided),
      ).toBe(true);
    if (status.name !== "to-push") return;
    expect(every(facts, "pr-opened").map(({ job }) => job)).not.toContain(status.attempt.job);
    pushes++;
  };
  fc.assert(
    fc.property(life, (each) => void carry(live(each, 1, check))),
    { seed: 14, numRuns: 500 },
  );
  expect(pushes).toBeGreaterThan(100);
});

test("rule 12: a plan stays within its workers and the draft limit, and leaves busy and skipped tickets alone", () => {
  const short = life.map((each) => ({ ...each, history: each.history.slice(0, 5) }));
  fc.assert(
    fc.property(
      fc.array(short, { minLength: 6, maxLength: 12 }),
      fc.nat(3),
      fc.nat(4),
      (lives, workers, openDrafts) => {
        const tickets = lives.map((each, index) => live(each, index + 1));
        const busy = new Map([[1, { name: "to-diagnose" as const, mandate: "" }]]);
        const actions = plan(tickets, { runId: "another", busy, skip: ({ id }) => id === 2, workers, openDrafts });
        const ids = actions.map(({ ticket }) => ticket.id);
        expect(ids.filter((id, index) => id <= 2 || ids.indexOf(id) !== index)).toEqual([]);
        expect(actions.filter(({ step }) => "mandate" in step).length).toBeLessThanOrEqual(Math.max(0, workers - 1));
        const fresh = actions.filter(
          ({ ticket, step }) => ["to-fix", "to-push"].includes(step.name) && !hasOpenDraft(ticket),
        );
        expect(fresh.length).toBeLessThanOrEqual(Math.max(0, openDrafts - tickets.filter(hasOpenDraft).length));
      },
    ),
    { seed: 12, numRuns: 200 },
  );
});

test("the gravest ticket goes first, then the one with most players, then the oldest", () => {
  const tickets = (["P3", "P2", "P2", "P2"] as const).map((severity, index) => reported("bug", severity, index + 1));
  add(tickets[3] as Ticket, { type: "added", playerId: "other", severity: "P3", sensitive: false, newEvidence: false });
  const actions = plan(tickets, { runId: "run", busy: new Map(), skip: () => false, workers: 4, openDrafts: 8 });
  expect(actions.map(({ ticket }) => ticket.id)).toEqual([4, 2, 3, 1]);
});

test("a proven patch gets the last place for a draft, ahead of an older ticket that is still to be written", () => {
  const [older, proven] = [reported("bug", "P2", 1), reported("bug", "P2", 2)];
  for (const ticket of [older, proven, proven]) step(ticket);
  const room = { runId: "run", busy: new Map(), skip: () => false, workers: 4, openDrafts: 1 };
  expect(plan([older, proven], room)).toMatchObject([{ ticket: { id: 2 }, step: { name: "to-push" } }]);
});

test("rule 15: a member's vote settles what they said before it, but not what they say after it", () => {
  for (const [saidAt, next] of [
    [2, "to-fix"],
    [4, "to-ask"],
  ] as const) {
    const ticket = carry(reported("feature"));
    vote(ticket, pair.members, 0);
    note(ticket, "ana", "objection", saidAt);
    expect(nameOf(ticket)).toBe(next);
  }
});

test("rule 15: an objection raises no call about a report in which no fault was found", () => {
  const ticket = reported();
  note(ticket, "ana", "objection");
  expect(nameOf(carry(ticket, { found: { outcome: "works-as-intended" } }))).toBe("no-fault");
  expect(callsOf(ticket)).toEqual([]);
});

test("rule 14: going back to the first answer has it written again, since the PR now holds the second", () => {
  const ticket = carry(reported(), { found: twoQuestions });
  vote(ticket, pair.members, 0, 0);
  for (const choice of [0, 1, 0]) {
    vote(ticket, pair.members, choice, 1);
    expect(nameOf(ticket)).toBe("to-fix");
    carry(ticket);
  }
});

test("merging a narrow fix does not end a ticket that the team asked to widen, unless nothing more is found", () => {
  for (const [found, ends] of [
    [twoQuestions, "needs-decision"],
    [{ outcome: "already-fixed" }, "merged"],
  ] as const) {
    const ticket = carry(reported());
    note(ticket, "ana", "wider");
    seen(ticket, { state: "merged" });
    expect(nameOf(carry(ticket, { found }))).toBe(ends);
  }
});

test("rule 10: reopening an issue is not the team's Retry", () => {
  const [red, taken] = [carry(reported()), reported()];
  seen(red, { ci: "red" });
  add(taken, { type: "taken-over", by });
  for (const ticket of [red, taken]) {
    add(ticket, { type: "closed", reason: "", by: null });
    add(ticket, { type: "retry", by: null });
  }
  expect([red, taken].map(nameOf)).toEqual(["ci-red", "taken-over"]);
});

test("rule 9: a vote to lower a P1 does not lower the P0 that it became meanwhile", () => {
  const ticket = reported("bug", "P1");
  add(ticket, severityCall("ana", "P1", "P2"));
  add(ticket, { type: "added", playerId: "other", severity: "P0", sensitive: false, newEvidence: true });
  vote(ticket, pair.members, 0);
  expect(severityOf(ticket, progressOf(ticket).decisions)).toBe("P0");
});

test("rule 9: a duplicate's severity and its player count for the original only while they are linked", () => {
  const ticket = reported("bug", "P2");
  add(ticket, { type: "added", playerId: "other", severity: "P0", sensitive: true, newEvidence: false, from: 2 });
  expect([statusOf(ticket).name, playersOf(ticket).size]).toEqual(["for-people", 2]);
  add(ticket, { type: "removed", from: 2 });
  expect([statusOf(ticket).name, playersOf(ticket).size]).toEqual(["to-diagnose", 1]);
});
