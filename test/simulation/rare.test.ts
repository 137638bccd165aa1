import { expect, test } from "vitest";
import { openSimulation } from "./play.ts";

/** Turns of events that the seeded histories reach too seldom to guard. */

test("rule 9: a reporter's new words that triage could not read keep the push waiting", async () => {
  const history = await (await openSimulation("postgres")).directed();
  const { truth, people, traps } = history;
  await history.step(() => people.report("anchor", "plain", ""));
  traps.push(
    { place: "job", when: "after", skip: 1, does: async () => people.reply(truth.reports[0], false, "[payments]") },
    ...Array.from({ length: 5 }, () => ({ place: "triage", when: "before", skip: 0, does: "garble" }) as const),
  );
  await history.step(() => history.run());
  expect(truth.proven.size).toBe(1);
  expect(truth.violations).toEqual([]);
  expect(truth.pulls).toEqual([]);
});

test("a run that could not be closed does not swallow the next one", async () => {
  const history = await (await openSimulation("postgres")).directed();
  const { truth, people, traps } = history;
  // The store fails at the first write after the run's summary.
  const failNextWrite = async () => void traps.push({ place: "store", when: "before", skip: 0, does: "fail" });
  traps.push({ place: "card", when: "after", skip: 0, does: failNextWrite });
  await history.step(() => history.run());
  expect(truth.counts["service faults"]).toBe(1);

  await history.step(() => people.report("anchor", "plain", ""));
  await history.step(() => history.run());
  expect(truth.pulls).toHaveLength(1);
});
