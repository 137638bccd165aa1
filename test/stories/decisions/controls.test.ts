import { expect, test } from "vitest";
import { adversary, diagnoser, ponytail, rounds } from "../../../demo/script/agents.ts";
import { scriptedModel, triageOf } from "../../../demo/script/model.ts";
import { nearby, refuelling, shields, wrecks } from "../../../demo/script/reports.ts";
import { openWorld } from "../../support/world.ts";
import { answerTo, attached, bothChoose, fillIn, onlyPull, standing } from "./team.ts";

test("rule 9: grave and sensitive reports go to people, a later pass only raises, and lowering takes the quorum", async () => {
  const world = await openWorld();
  const [ana, ben] = world.team;
  world.roles.triage = triageOf([{ ...shields, severity: "P0" }, refuelling, nearby]);
  for (const { report } of [shields, refuelling, nearby]) await world.report(report);
  world.roles.diagnose = diagnoser({ severity: "P1" });
  await world.run();
  expect((await world.card(/\*\*P0\.\*\* B-1/)).pinged).toEqual([ana.id, ben.id]);
  expect(await standing(world, "B-1")).toContain("P0, so I left it for a person.");
  expect(await standing(world, "B-2")).toContain("Touches payments");
  expect(await standing(world, "B-3")).toContain("P1, so I left it for a person.");
  expect(await answerTo(world, "lift-cap", "B-2")).toContain("no cap of mine applies");

  expect(await answerTo(world, "severity", "B-1", { level: "P2" })).toContain("I opened a vote");
  expect(await answerTo(world, "severity", "B-1", { level: "P3" })).toContain("already has such a vote open");
  const card = await world.card(/^\*\*Lower it from P0 to P2/);
  await world.vote(ana, card, /Lower to P2/);
  await answerTo(world, "severity", "B-2", { level: "P3" });
  await world.run();
  expect([world.calls("diagnose").length, world.calls("write").length]).toEqual([1, 0]);
  expect([await world.github.pulls(), world.github.issues()]).toEqual([[], []]);

  await world.vote(ben, card, /Lower to P2/);
  world.roles.diagnose = diagnoser({ severity: "P3" });
  await world.run();
  expect((await onlyPull(world)).body).toMatch(/^B-1\./);
  expect(await answerTo(world, "ticket", "B-1")).toContain("\nP2 · ");

  expect(await answerTo(world, "severity", "B-1", { level: "P1" })).toContain("It is now P1.");
  await world.eventually(async () => (await onlyPull(world)).labels.includes("human-review-required"));
});

test("rule 14: hold, take over, close and unlink keep the bot off a ticket, and a lifted cap is no answer to a design call", async () => {
  const world = await openWorld();
  const { discord } = world;
  const [ana, ben] = world.team;
  await world.report(wrecks.report);
  await world.report(shields.report);
  const closed = await world.report(nearby.report);
  await world.report(nearby.again, "bugs", discord.addUser("second_player"));
  const view = (ticket: string) => world.command("ticket", { ticket });

  expect(await discord.autocomplete(ana, "bugbot retry", { ticket: "shield" }).choices).toMatchObject([
    { value: "B-2" },
  ]);
  expect(await answerTo(world, "retry", "B-99")).toContain("no such ticket");
  expect(await answerTo(world, "retry", "B-2")).toContain("nothing to retry");
  expect(await answerTo(world, "take-over", "B-2", {}, world.player)).toContain("only the dev team");

  const shown = await view("B-2");
  await Promise.all([world.vote(ana, shown, "Hold"), world.vote(ana, shown, "Hold")]);
  expect(await answerTo(world, "lift-hold", "B-2", {}, ben)).toContain("You have no hold");
  await world.vote(ana, await view("B-4"), "Not a duplicate");
  await world.vote(ana, await view("B-4"), "Take over");
  expect(await answerTo(world, "close", "B-3", { reason: " " })).toContain("Give a reason");
  await fillIn(world, ana, await view("B-3"), /Close/, { reason: "The scanner is being replaced" });
  expect((await world.hears(closed, /closed it/)).text).not.toContain("replaced");
  expect(await attached(world, "B-3")).toContain("Closed by sample_dev_a: The scanner is being replaced");

  // The hold makes the diagnosis the newest fact when the cap comes up.
  const diagnosing = world.stall("diagnose");
  const run = world.run();
  await diagnosing.reached;
  await answerTo(world, "hold", "B-1");
  diagnosing.release();
  await run;
  expect(world.calls("diagnose")).toHaveLength(1);
  await answerTo(world, "lift-cap", "B-1");
  await answerTo(world, "lift-hold", "B-1");
  await bothChoose(world, await world.card(/^\*\*Lift the size cap/), /Lift the cap/);
  await world.run();
  await world.card(/^\*\*Who may loot/);
  expect(world.calls("write")).toEqual([]);

  await world.vote(ana, await view("B-2"), "Lift my hold");
  await world.vote(ana, await view("B-4"), "Retry");
  await answerTo(world, "retry", "B-3");
  await world.hears(closed, /^Update on this one.*has opened this again/);
  expect(await attached(world, "B-3")).toContain("Thanks for the report, sample_player.");
  for (const ticket of ["B-2", "B-3", "B-4"])
    expect(await standing(world, ticket)).toContain("I will look in the next run.");
});

test("rules 4 and 7: a patch past the cap, and then a blocked review, each wait for the quorum", async () => {
  const world = await openWorld({ settings: { limits: { fixLines: 1 } } });
  const [ana, ben] = world.team;
  const givesUpIfSentBack: typeof scriptedModel = (request) =>
    request.text.includes("Why it was sent back")
      ? {
          tools: [
            {
              name: "finish",
              input: { outcome: "gave-up", title: "", symptom: "", cause: "", change: "No other way." },
            },
          ],
        }
      : scriptedModel(request);
  world.roles.write = givesUpIfSentBack;
  world.roles.ponytail = rounds(
    ponytail({ blocking: ["It mends src/shields.js:9 and misses the cause."] }),
    ponytail(),
  );
  world.roles.adversary = adversary({ risk: "UNSAFE", riskReason: "It changes combat balance." });
  await world.report(shields.report);
  await world.run();
  const cap = await world.card(/^\*\*The change is past the size cap/);
  await world.vote(ana, cap, /Lift the cap/);
  expect((await world.run()).text).toContain("Nothing new.");

  await world.vote(ben, cap, /Lift the cap/);
  await world.run();
  const blocked = await world.card(/^\*\*The reviewers blocked the change/);
  expect((await world.card(/misses the cause/)).text).not.toContain("shields.js");
  expect(Object.keys(await world.github.branches())).toEqual(["main"]);

  await bothChoose(world, blocked, /Try again/);
  await world.run();
  expect(world.calls("write").at(-1)?.text).toContain("misses the cause");
  const pull = await onlyPull(world);
  expect(pull.body).toContain("the cap of 1 was lifted");
  expect(pull.body).toContain("**UNSAFE.** It changes combat balance.");
  expect(pull.labels).toEqual(["claude-fix", "safety:review-needed"]);
});
