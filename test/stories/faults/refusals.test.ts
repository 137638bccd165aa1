import { expect, test } from "vitest";
import { docking, manipulation, paintJobs, shields } from "../../../demo/script/reports.ts";
import { standing, whileWriting } from "../decisions/team.ts";
import { openForum, png } from "../players/forum.ts";

const autoMod = { status: 400, body: { code: 200000, message: "Message was blocked by automatic moderation" } };

test("what Discord's filter refuses, or a person deletes, still reaches the team", async () => {
  const world = await openForum();
  const { discord, forums, player, team } = world;
  const refuse = (body: RegExp) =>
    discord.faults.add({ method: "POST", path: /\/messages$/, body, when: "before", times: 99, respond: autoMod });

  refuse(/9,000 credits/);
  discord.post(player, forums.bugs, manipulation.title, manipulation.body);
  const flag = await world.card(/Quarantined post.*Discord's filter refused the rest/s);
  expect(await world.press(team[0], flag, "Dismiss")).toContain("Dismissed");

  refuse(/^[^🚫]*Get within 5 km/u);
  const question = discord.post(world.newPlayer(), forums.questions, docking.title, docking.body);
  await world.card(/I blocked my own reply.*Discord's filter refused it/s);
  expect(world.said(question)).toEqual([]);

  await world.report(paintJobs.report, "features");
  await world.run();
  const lost = await world.card(/^\*\*Do we build this/);
  const board = await world.card(/F-1 .*0 of 2 votes/);
  const events = discord.holdEvents();
  discord.delete(lost);
  events.release({ discard: true });
  const pointer = await world.press(team[0], board, "Decide F-1");
  const again = await world.card(/^\*\*Do we build this/);
  expect([again.id === lost.id, pointer.includes(again.id)]).toEqual([false, true]);
});

test("one player can neither sound alarm after alarm nor fill the database with pictures", async () => {
  const world = await openForum({ settings: { limits: { authorPostsPerHour: 2 } } });
  const { discord, player, bug, sql } = world;
  const grave = (summary: string) => bug(summary, "All is lost.", { severity: "P0" });
  const thread = await world.report(grave("Saves are wiped"));
  await world.report(grave("Hangars are empty"));
  await world.report(grave("Nobody can log in"), "bugs", world.newPlayer());
  await world.card(/^🔴 \*\*P0.*B-3/);
  const alarms = world.cards(/^🔴 \*\*P0/).map(({ text }) => /B-\d/.exec(text)[0]);
  const hours =
    await sql`select distinct date_trunc('hour', at) from facts where "ticketId" < 3 and fact ->> 'type' = 'reported'`;
  expect(alarms).toEqual(hours.length === 1 ? ["B-1", "B-3"] : ["B-1", "B-2", "B-3"]);

  for (let n = 0; n < 5; n++) discord.say(player, thread, "", { files: [{ name: `${n}.png`, data: png }] });
  await world.run();
  expect(await sql`select from posts where jsonb_array_length(images) > 0`).toHaveLength(2);
  await world.reconfigure({ limits: { authorPostsPerHour: 60 } });
  await world.eventually(() => world.calls("guard").filter(({ images }) => images > 0).length === 5);
});

test("a pull request that GitHub refuses for good goes to a person, and is not tried for ever", async () => {
  const world = await openForum();
  const { github } = world;
  await world.report(shields.report);
  const body = { message: "Draft pull requests are not supported in this repository." };
  await whileWriting(world, () =>
    github.faults.add({ method: "POST", path: /\/pulls$/, when: "before", respond: { status: 422, body } }),
  );
  expect(await standing(world, "B-1")).toContain("Proven, but I could not push it.");
  await world.run();
  expect(await github.pulls()).toEqual([]);
});
