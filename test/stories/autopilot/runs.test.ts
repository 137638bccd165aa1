import { expect, test } from "vitest";
import { finish, turns, writer } from "../../../demo/script/agents.ts";
import { knownReports, nearby, shields } from "../../../demo/script/reports.ts";
import { openWorld, type World } from "../../support/world.ts";
import { fileIssue, fixBranches, launch, redTest } from "./cockpit.ts";

const summaries = (world: World) => world.privateMessages().filter(({ text }) => /^\S+ \*\*Run /.test(text));

test("rule 26: two runs at once are one, which outlasts a crash and a pause and gives one summary", async () => {
  const world = await openWorld();
  await world.report(shields.report);
  const reviewing = world.stall("adversary");
  const answers = await Promise.all(world.team.map((member) => world.command("run", {}, member)));
  expect(answers.map(({ text }) => text.includes("Run started")).sort()).toEqual([false, true]);
  await reviewing.reached;
  expect((await world.command("autopilot", { duration: "1h" })).text).toContain("is under way");
  await world.command("pause");

  await world.bot?.stop("SIGKILL");
  const meddler = launch(world);
  expect(await meddler.exited).toBe(2);
  expect(meddler.output()).toContain("`/bugbot run` was cut short");
  reviewing.release();
  await world.start();
  expect((await world.command("run")).text).toContain("I am paused");
  expect(await fixBranches(world)).toEqual([]);

  await world.command("resume");
  await world.card(/Run finished.* 1 draft PR \(B-1\)/);
  expect(await world.github.pulls()).toHaveLength(1);
  expect((await world.run()).text).toContain("Nothing new.");
  expect(summaries(world)).toHaveLength(2);
});

test("rule 12: a stop ends the work in hand, of a run or of autopilot, and so does the deadline", async () => {
  const world = await openWorld();
  await world.report(shields.report);
  expect((await world.command("stop")).text).toBe("No run is under way.");
  const diagnosing = world.stall("diagnose");
  const stopped = world.run();
  await diagnosing.reached;
  await world.command("stop");
  expect((await stopped).text).toContain("**Run stopped.** sample\\_dev\\_a stopped it.");

  world.roles.explore = turns(finish({}));
  const exploring = world.stall("explore");
  expect((await world.command("autopilot", { duration: "2" })).text).toContain("with its unit");
  await world.command("autopilot", { duration: "1h" });
  await exploring.reached;
  await world.card(/Autopilot is under way.*B-1 .*in the next run/s);
  await world.command("pause");
  await world.command("stop");
  expect((await world.card(/Autopilot stopped/)).text).toContain("No PR for them. I am paused.");
  await world.command("resume");

  // The diagnosis is still held, so only the clock can end this run.
  world.options.settings = { ...world.options.settings, limits: { runTime: "2s" } };
  await world.restart("SIGTERM");
  expect((await world.run()).text).toContain("Run ended on time.");
  expect(Object.keys(await world.github.branches())).toEqual(["main"]);
});

test.for([
  ["ticketDollars", /Run finished.*1 ticket is at its own budget/],
  ["runDollars", /Run ended at its budget.*This run has used/],
  ["dayDollars", /Run ended at its budget.*Today's work has used/],
] as const)("rule 12: no model call is made that could pass %s", async ([limit, summary]) => {
  // Enough for the guard and for triage, but not for the worst case of one call by the largest model.
  const prices = { "claude-opus-5-6": { input: 5000, output: 5000, cacheRead: 5000 } };
  const limits = { ticketDollars: 1e6, runDollars: 1e6, dayDollars: 1e6, [limit]: 2 };
  const world = await openWorld({ settings: { prices, limits } });
  await world.report(shields.report);
  expect((await world.run()).text).toMatch(summary);
  expect(world.calls("diagnose")).toEqual([]);
});

test("rule 10: a red baseline halts a run before any fix, and so do three failed fixes, loudly", async () => {
  const world = await openWorld();
  const team = world.team.map(({ id }) => id);
  await world.github.commit(redTest);
  await world.report(shields.report);
  const red = await world.run();
  expect(red).toMatchObject({
    text: expect.stringContaining("**Run halted.** The default branch is red."),
    pinged: team,
  });
  expect(red.attachments[0].data.toString()).toContain("the hull is cracked");
  await world.card(/1 thing needs you.*🔴 The last run halted\. The default branch is red/s);
  expect(world.calls("diagnose")).toEqual([]);

  await world.github.commit({ "test/red.test.js": "" });
  for (const bug of [nearby, ...knownReports.filter(({ area }) => area === "cargo")]) fileIssue(world, bug);
  world.roles.write = writer({ writeUp: { outcome: "gave-up", change: "The cause eludes me." } });
  const failed = await world.run();
  expect(failed).toMatchObject({ text: expect.stringContaining("Three fixes in a row failed."), pinged: team });
  expect(await fixBranches(world)).toEqual([]);
});
