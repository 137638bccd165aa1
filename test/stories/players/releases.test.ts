import { expect, test } from "vitest";
import { knownReports, nearby, paintJobs, refuelling, shields } from "../../../demo/script/reports.ts";
import { bothVote } from "../../../demo/stories/story.ts";
import type { World } from "../../support/world.ts";
import { openForum } from "./forum.ts";

const cargo = knownReports.find(({ area, severity }) => area === "cargo" && severity === "P3");
const update = /^Update on this one — after a closer look…/;

/** A run, awaited a fix at a time, so that a slow machine does not outlast one wait. */
async function draftFixes(world: World, threads: { id: string }[]) {
  await world.command("run");
  for (const thread of threads) await world.hears(thread, /with the team for review/);
  await world.card(/Run finished/);
}

test("rule 23: merged is not shipped, and each reporter hears the first version that holds the fix", async () => {
  const world = await openForum();
  const { discord, github, team, player, sql } = world;
  const [twin, stranger] = [discord.addUser("_a_b_"), world.newPlayer()];
  const [squashed, rebased, merged] = [
    await world.report(nearby.report),
    await world.report(shields.report),
    await world.report(cargo.report),
  ];
  const duplicate = await world.report(nearby.again, "bugs", twin);
  await github.tag("v1.0.0");
  await draftFixes(world, [squashed, rebased, merged]);
  const merge = async (thread: { id: string }, method: "merge" | "squash" | "rebase") =>
    github.merge((await github.pulls()).find(({ branch }) => branch === `fix/dc-${thread.id}`).number, method);

  await merge(squashed, "squash");
  await merge(rebased, "rebase");
  await github.release("v1.1.0-preview", { prerelease: true });
  await github.tag("v1.1.0-rc.1");
  await github.tag("before-refactor-2");
  await world.run();
  expect(world.publicMessages().filter(({ text }) => /is out|v1\.|refactor/.test(text))).toEqual([]);
  await github.release("v1.1.0");
  await world.run();
  const [told] = [
    await world.hears(duplicate, /is out in v1\.1\.0, \\_a\\_b\\_\./),
    await world.hears(rebased, /v1\.1\.0,/),
  ];
  const toldFirst = await world.hears(squashed, /v1\.1\.0,/);
  await merge(merged, "merge");
  await github.tag("v1.2.0");
  await world.run();
  await world.hears(merged, /is out in v1\.2\.0,/);
  await world.until(() => discord.tagNames(duplicate).join() === "Shipped");

  const notes = await world.command("notes", { version: "1.1.0" });
  expect(notes.text.split("\n").sort()).toEqual([
    "**What's new in v1.1.0**",
    `- Fixed: ${nearby.summary}. Thanks, sample\\_player, \\_a\\_b\\_!`,
    `- Fixed: ${shields.summary}. Thanks, sample\\_player!`,
  ]);
  world.roles.critic = () => ({ json: { fault: "spoiler", reason: "It names a secret." } });
  expect((await world.command("notes")).text).toBe(
    "**What's new in v1.2.0**\n-# Left out B-3: spoiler: It names a secret.",
  );
  world.roles.critic = undefined;

  const refusal = await discord.click(stranger, told, "Still broken").reply;
  expect([refusal.text, refusal.flags & 64]).toEqual([expect.stringContaining("for the people who reported this"), 64]);
  expect(await world.press(player, toldFirst, "Works")).toContain("thanks for checking");
  expect(await world.press(twin, told, "Still broken")).toContain("reopened");
  for (const thread of [squashed, duplicate]) await world.hears(thread, update);
  expect(await world.press(team[0], toldFirst, "Still broken")).toContain("out of date");
  await world.card(/🟡 B-1 Nearby/);

  await world.command("shipped", { version: "v1_2_1", ticket: "B-4" });
  for (const thread of [squashed, duplicate]) await world.hears(thread, /is out in v1\\_2\\_1,/);
  expect(await world.press(twin, told, "Still broken")).toContain("out of date");
  expect((await world.command("shipped", { version: "v9", ticket: "B-1" })).text).toContain("shipped already");

  // A shipped fix is never joined, whether the report comes in a new thread or in the old one.
  const again = await world.report(shields.report, "bugs", stranger);
  expect(world.said(again)[0]).toContain("Thanks for the report");
  await world.card(/B-5 Shield recharger does nothing\. Possible regression of B-2/);
  discord.say(player, merged, `It is back: ${cargo.summary}`);
  await world.card(/B-6 .* Possible regression of B-3/);
  expect(await sql`select from tickets`).toHaveLength(6);
});

test("rules 22 and 23: a reverted fix does not ship, though the release holds its commit, and a secret version is not named", async () => {
  const world = await openForum({ settings: { spoilers: { terms: ["Void Choir"] } } });
  const { github } = world;
  const [reverted, reworked] = [await world.report(shields.report), await world.report(nearby.report)];
  await draftFixes(world, [reverted, reworked]);
  const before = await github.file("src/shields.js");
  for (const { number } of await github.pulls()) await github.merge(number, "squash");
  await github.commit({
    "src/shields.js": `// Put back.\n${before}`,
    [nearby.fix.edits[0].path]: "// Written anew.\n",
  });
  await github.release("v1.1.0-void-choir");
  await world.run();

  await world.card(/🟢 B-2 .*Shipped in v1\.1\.0/);
  await world.card(new RegExp(`I blocked my own reply.*${reworked.id}`));
  await world.hears(reverted, /^Update on this one.*didn't take the change/);
  await world.card(/🔴 B-1 .*A person reverted its fix/);
  expect((await world.command("retry", { ticket: "B-1" })).text).toContain("will not write it again");
  expect((await world.command("shipped", { version: "v1.1.1" })).text).toContain("No merged fix");
  expect([reverted, reworked].flatMap(world.said).join()).not.toContain("is out");
});

test("a project without releases ships by command or on merge", async () => {
  const world = await openForum({ settings: { releases: { shipOn: "command" } } });
  const { github, player } = world;
  const [byCommand, onMerge] = [await world.report(nearby.report), await world.report(shields.report)];
  const byPeople = await world.report(refuelling.report);
  await draftFixes(world, [byCommand, onMerge]);
  const pullFor = async ({ id }: { id: string }) =>
    (await github.pulls()).find(({ branch }) => branch.endsWith(id)).number;

  expect((await world.command("shipped", { version: "v1" })).text).toContain("No merged fix");
  expect((await world.command("shipped", { version: "v1", ticket: "B-1" })).text).toContain("is still open");
  await github.merge(await pullFor(byCommand), "squash");
  expect((await world.command("shipped", { version: "v1" }, player)).text).toContain("only the dev team");
  expect((await world.command("shipped", { version: "https://evil.example" })).text).toContain(
    "could not tell players",
  );
  await world.command("shipped", { version: "Winter Update" });
  await world.hears(byCommand, /is out in Winter Update/);

  // A fix that people made is reopened like any other, and is kept out of the notes if it is sensitive.
  await world.command("shipped", { version: "Winter Update", ticket: "B-3" });
  expect((await world.command("notes")).text).toMatch(/- Fixed: Nearby[^\n]*\n-# Left out B-3: It touches payments/);
  await world.press(player, await world.hears(byPeople, /is out in/), "Still broken");
  await world.hears(byPeople, update);

  await github.merge(await pullFor(onMerge), "squash");
  await world.reconfigure({ releases: { shipOn: "merge" } });
  await world.hears(onMerge, /is out in the live game/);
});

test("rule 23: a reversal is walked back in every thread that was told, and never after the team has decided anew", async () => {
  const world = await openForum();
  const { team } = world;
  const threads = [
    await world.report(paintJobs.report, "features"),
    await world.report(paintJobs.report, "features", world.newPlayer()),
  ];
  const allHear = (count: number) => Promise.all(threads.map((thread) => world.hearsMany(thread, count)));
  await world.run();
  const question = await world.card(/^\*\*Do we build this/);
  const walkBackCard = () => world.card(/A decision was reversed after I told 2 threads/);
  await bothVote(world, /^\*\*Do we build this/, /Accept/);
  await allHear(2);

  // The same decision again: there is nothing to take back.
  await world.vote(team[1], question, /Decline/);
  const needless = await walkBackCard();
  await world.vote(team[1], question, /Accept/);
  await world.until(() => needless.text.includes("was dropped"));

  // The opposite decision: the news itself owns up, and the old button sends nothing.
  await world.vote(team[1], question, /Decline/);
  const overtaken = await walkBackCard();
  const version = overtaken.versions.length - 1;
  await world.vote(team[0], question, /Decline/);
  await allHear(3);
  expect(await world.press(team[0], overtaken, "Send walk-back", { version })).toContain("dealt with already");

  await world.vote(team[0], question, /Accept/);
  expect(await world.press(team[0], await walkBackCard(), "Send walk-back")).toBe("Sending 2 messages.");
  await allHear(4);
  await world.vote(team[1], question, /Accept/);
  await allHear(5);
  for (const thread of threads) {
    expect(world.said(thread).slice(1)).toEqual([
      expect.stringMatching(/^Good news/),
      expect.stringMatching(/^Update on this one.*leave things as they are/),
      expect.stringMatching(/^Update on this one.*thinking about this again/),
      expect.stringMatching(/^Good news/),
    ]);
  }
});
