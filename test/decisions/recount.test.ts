import fc from "fast-check";
import { expect, test } from "vitest";
import { recount } from "../../src/decisions/recount.ts";
import { type Choice, every } from "../../src/tickets/facts.ts";
import { add, member, questionAt, reported, settle, step, twoQuestions, vote } from "../tickets/record.ts";

const people = ["ana", "ben", "cho", "dev"];
const choice = fc.constantFrom<Choice>(0, 0, 0, 0, 1, 1, "hold", "withdrawn");
const nth = fc.nat(1);
const event = fc.oneof(
  { weight: 12, arbitrary: fc.record({ who: fc.constantFrom(...people), choice, nth }) },
  { weight: 1, arbitrary: fc.record({ reword: nth }) },
  { weight: 1, arbitrary: fc.record({ members: fc.subarray(people, { minLength: 2 }) }) },
);

test("rule 13: in any history, a decision stands exactly when a quorum of today's team agrees and nobody dissents", () => {
  let decisions = 0;
  const history = fc.array(event, { minLength: 10, maxLength: 40 });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 3 }), history, (quorum, events) => {
      const ticket = reported();
      step(ticket, { found: twoQuestions });
      step(ticket);
      const team = { members: people.slice(0, 3), quorum };
      const lastWords = [new Map<string, Choice>(), new Map<string, Choice>()];
      for (const each of events) {
        const before = ticket.facts.length;
        if ("who" in each) {
          vote(ticket, [each.who], each.choice, each.nth, team);
          lastWords[each.nth]?.set(each.who, each.choice);
        } else if ("reword" in each) {
          const ballot = questionAt(ticket, each.reword)?.ballot;
          if (ballot) add(ticket, { type: "reworded", ballot, text: "Again?", by: member("ana") });
          lastWords[each.reword]?.clear();
        } else team.members = each.members;
        settle(ticket, team);
        expect(recount(ticket, team)).toEqual([]);

        const standing = lastWords.map((words) =>
          [...words].filter(([id, said]) => team.members.includes(id) && said !== "withdrawn"),
        );
        for (const [index, votes] of standing.entries()) {
          const agreed = [0, 1].find((option) => votes.length >= quorum && votes.every(([, said]) => said === option));
          expect(questionAt(ticket, index)?.decision?.option).toBe(agreed);
        }
        for (const { ballot, by } of every(ticket.facts.slice(before), "decided")) {
          expect(by.map(({ id }) => id).sort()).toEqual(standing[ballot.question]?.map(([id]) => id).sort());
          decisions++;
        }
      }
    }),
    { seed: 13, numRuns: 200 },
  );
  expect(decisions).toBeGreaterThan(100);
});
