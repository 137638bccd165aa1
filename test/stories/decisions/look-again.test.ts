import { expect, test } from "vitest";
import { diagnoser, rounds, writer } from "../../../demo/script/agents.ts";
import { shieldRecharger, towedWrecks } from "../../../demo/script/game-fixes.ts";
import { scriptedModel } from "../../../demo/script/model.ts";
import { shields, wrecks } from "../../../demo/script/reports.ts";
import { openWorld } from "../../support/world.ts";
import { attached, bothChoose, callThreads, fixByHand, onlyPull, standing, whileWriting } from "./team.ts";

test("rules 3 and 15: neither stale branches nor a fix with an old objection in an archived thread become a PR", async () => {
  const world = await openWorld({ start: false });
  const { discord, github } = world;
  const [ana, ben] = world.team;
  const stale = [
    "fix/dc-1290000000000000101",
    "fix/dc-1290000000000000102",
    "feat/fr-1290000000000000103",
    "auto/fix-issue-77",
    "auto/run-20260101-0000-abcd",
  ];
  for (const branch of stale) await github.commit({ "left-over.txt": branch }, { branch });
  const at = new Date(Date.now() - 3 * 86_400_000);
  const thread = discord.startThread(ben, discord.ids.devTeam, "Rework of shield rechargers", { at });
  const objection = discord.say(ben, thread, "Please don't touch any of this until my rebalance lands.", { at });
  discord.archive(thread, { at });
  await world.start();

  await world.report(shields.report);
  await world.run();
  expect(await github.pulls()).toEqual([]);
  expect(Object.keys(await github.branches()).sort()).toEqual([...stale, "main"].sort());
  const head = await world.card(/Decision needed/);
  expect(head.text).toContain("until my rebalance lands");
  expect(head.text).toContain(`/${thread.id}/${objection.id}`);
  expect([discord.botMessages(thread), discord.botMessages(discord.ids.devTeam), thread.archived]).toEqual([
    [],
    [],
    true,
  ]);

  // Talk before a vote is settled by that vote, and must not raise another.
  const card = await world.card(/^\*\*The team has spoken/);
  discord.say(ana, card.channelId, "Wait, is the rebalance still on?");
  await bothChoose(world, card, /Go ahead/);
  await world.run();
  expect((await onlyPull(world)).branch).toMatch(/^fix\/dc-/);
  expect(callThreads(world)).toHaveLength(1);
});

test("rule 15: guidance reaches the worker, and an objection during the fix, or a look that fails, stops the push and keeps the patch", async () => {
  const world = await openWorld();
  const { discord, github } = world;
  const [ana, ben] = world.team;
  const post = await world.report(shields.report);
  discord.say(ana, post, "Look at the field names in the module table.");
  await whileWriting(world, () => discord.say(ben, discord.ids.devTeam, "Don't ship b1 before Friday."));
  expect(world.calls("write")[0]?.text).toContain('- "sample_dev_a": "Look at the field names in the module table."');
  expect(await attached(world, "B-1", "diff")).toContain("module.shieldPerTurn");
  await bothChoose(world, await world.card(/^\*\*The team has spoken/), /Go ahead/);

  discord.setPermissions({ channel: discord.ids.devTeam, deny: ["ReadMessageHistory"] });
  expect((await world.run()).text).toMatch(/B-1 waits: I cannot read/);
  discord.setPermissions({ channel: discord.ids.devTeam, allow: ["ReadMessageHistory"] });

  discord.say(ben, discord.ids.devTeam, "My shield of arms arrived today.");
  world.roles.match = () => ({ json: { messages: [] } });
  expect((await world.run()).text).toMatch(/B-1 waits: The model left out/);
  expect(Object.keys(await github.branches())).toEqual(["main"]);

  world.roles.match = () => ({ json: { messages: [{ number: 1, stance: "unrelated" }] } });
  const judging = world.stall("match");
  const run = world.run();
  await judging.reached;
  discord.say(ben, discord.ids.devTeam, "One more thing on B-1: check the stacking.");
  judging.release();
  await run;
  await world.card(/Decision needed.*check the stacking/s);
  expect(Object.keys(await github.branches())).toEqual(["main"]);

  await bothChoose(world, await world.card(/^\*\*The team has spoken.*0 of 2/s), /Go ahead/);
  await world.run();
  expect((await onlyPull(world)).diff).toContain("module.shieldPerTurn");
  expect(world.calls("write")).toHaveLength(1);
});

test("rule 15: a stored diagnosis of a bug that has since been fixed opens no design call and pings nobody", async () => {
  const world = await openWorld();
  await world.report(wrecks.report);
  world.roles.diagnose = rounds(scriptedModel, diagnoser({ outcome: "already-fixed" }));
  const diagnosing = world.stall("diagnose");
  const run = world.run();
  await diagnosing.reached;
  await fixByHand(world, towedWrecks);
  diagnosing.release();
  await run;

  expect(await attached(world, "B-1")).toMatch(/needs-devteam, reproduced.*does not reproduce on today's code/s);
  expect(await standing(world, "B-1")).toContain("It is gone from today's code.");
  expect(callThreads(world)).toEqual([]);
  expect(world.privateMessages().flatMap(({ pinged }) => pinged)).toEqual([]);
});

test("rule 14: a wider diagnosis lists each failure, patches only the safe part, and keeps the ticket open for the rest", async () => {
  const world = await openWorld();
  const post = await world.report(shields.report);
  world.discord.say(world.team[0], post, "This smells like a pile of bugs; check every path");
  const wide = diagnoser({
    outcome: "needs-devteam",
    failures: ["The recharger adds nothing", "Dropped wrecks stay claimed"],
    safePart: "Make the recharger add its points.",
    questions: wrecks.questions,
    reproduction: `${shieldRecharger.reproduction} && ${towedWrecks.reproduction}`,
  });
  world.roles.diagnose = wide;
  world.roles.write = rounds(writer(shieldRecharger), writer(towedWrecks));
  await world.run();
  expect(world.calls("diagnose")[0]?.text).toContain("## A wide diagnosis");
  expect(world.calls("write")[0]?.text).toMatch(/covers only this part.*Make the recharger add its points/s);
  expect((await world.card(/Decision needed/)).text).toContain(
    "2 failures:\n• The recharger adds nothing\n• Dropped wrecks",
  );
  const part = await onlyPull(world);
  expect(part.body).toContain("This is only the part that needs no decision.");

  await world.github.merge(part.number);
  await world.run();
  expect(await standing(world, "B-1")).toMatch(/^🔴.*Who may loot/);
  const card = await world.card(/^\*\*Who may loot/);
  expect(await world.vote(world.team[0], await world.command("ticket", { ticket: "B-1" }), "Decide")).toContain(
    card.id,
  );
  await bothChoose(world, card, /Anyone/);
  await world.run();
  const rest = (await world.github.pulls()).find(({ merged }) => !merged);
  expect(rest?.diff).toContain("claimedBy = null");
  expect(rest?.diff).not.toContain("shieldPerTurn");
});
