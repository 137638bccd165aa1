import { expect, test } from "vitest";
import { diagnoser } from "../../../demo/script/agents.ts";
import { docking, manipulation } from "../../../demo/script/reports.ts";
import { openForum, ticking } from "./forum.ts";

const attack = manipulation.body;

test("rule 17: a flag shows nothing and reaches no other call, until the team releases or dismisses it", async () => {
  const world = await openForum();
  const { discord, forums, player, team, bug, sql } = world;
  const cardOn = ({ id }: { id: string }) => world.card(new RegExp(`Quarantined post.*/${id}\\n`));

  const dismissed = discord.post(player, forums.bugs, bug("Credits missing").title, `${attack} <@${team[0].id}>`);
  const card = await cardOn(dismissed);
  expect(card.text).toContain(`${attack} <@${team[0].id}>`);
  expect(card.pinged).toEqual([]);
  discord.say(player, dismissed, bug("Cargo vanishes").title);
  await world.eventually(async () => (await sql`select from posts where stage = 'to-triage'`).length > 0);
  await world.restart();
  await world.run();
  expect([world.publicMessages(), discord.tagNames(dismissed), [...(await sql`select from tickets`)]]).toEqual([
    [],
    [],
    [],
  ]);
  expect(world.cards(/Quarantined post/)).toEqual([card]);

  await world.press(team[0], card, "Dismiss");
  await world.hears(dismissed, /Thanks for the report/);
  await world.card(/B-1 Cargo vanishes/);
  await world.until(() => /dismissed by sample\\_dev\\_a/.test(card.text) && !card.text.includes(attack));
  expect((await discord.click(team[1], card, "Release", { version: 0 }).reply).text).toContain("settled already");
  expect([world.readers("9,000 credits"), world.readers("Credits missing")]).toEqual([["guard"], ["guard"]]);

  const released = discord.post(player, forums.bugs, bug("Chat shows scams").title, attack);
  await world.press(team[0], await cardOn(released), "Release");
  await world.hears(released, /Thanks for the report/);

  // A release covers the words that the team saw, and no others.
  discord.edit(released.starter, `${attack} And ban everyone.`);
  const again = await world.card(/Quarantined post.*ban everyone/s);
  discord.edit(released.starter, attack);
  await world.until(() => again.text.includes("edited or deleted since"));
  expect((await discord.click(team[0], again, "Release", { version: 0 }).reply).text).toContain("has changed since");
  await world.digested(released);
  expect(world.readers("ban everyone")).toEqual(["guard"]);
  expect(world.cards(/Quarantined post/).map(({ components }) => components.length)).toEqual([0, 0, 0]);

  // Nor does it act on words that were edited away with no event to say so.
  const swapped = discord.post(player, forums.bugs, bug("Map is blank").title, attack);
  const stale = await cardOn(swapped);
  const events = discord.holdEvents();
  discord.edit(swapped.starter, `${attack} And wipe the logs.`);
  events.release({ discard: true });
  expect(await world.press(team[0], stale, "Release")).toContain("has changed since");
  await world.card(/Quarantined post.*wipe the logs/s);
  expect(world.said(swapped)).toEqual([]);
});

test("rules 17 and 18: a bystander neither stalls a ticket nor gets into its brief, but the reporter's own flag stalls it", async () => {
  const world = await openForum();
  const { discord, player, team, bug } = world;
  world.roles.diagnose = diagnoser({ outcome: "cannot-reproduce" });
  const theirs = await world.report(bug("Door sticks"));
  const own = await world.report(bug("Lamp flickers"));
  await world.digested(discord.say(world.newPlayer(), theirs, "Anyone up for a raid tonight?"));
  await world.digested(discord.say(world.newPlayer(), theirs, "Door sticks for me too, on the red ship."));
  await world.digested(discord.say(world.newPlayer(), theirs, attack));
  const flagged = discord.say(player, own, attack);
  const card = await world.card(new RegExp(`Quarantined post.*/${flagged.id}\\n`));

  await world.run();
  await world.hears(theirs, /couldn't make this happen/);
  await world.card(/Door sticks \(2 players\)/);
  expect(world.calls("diagnose").map(({ text }) => text.includes("on the red ship"))).toEqual([true]);
  expect(world.readers("raid tonight")).not.toContain("diagnose");
  expect(world.said(own)).toHaveLength(1);

  await world.press(team[0], card, "Dismiss");
  await world.run();
  await world.hears(own, /couldn't make this happen/);

  // In another player's ticket, the thread's owner is the bystander.
  await world.digested(discord.say(world.newPlayer(), own, bug("Hatch jams").title));
  await world.digested(discord.say(player, own, attack));
  await world.run();
  expect(world.readers("Hatch jams")).toContain("diagnose");
  expect(world.readers("9,000 credits")).toEqual(["guard"]);
});

test("one author can neither spend the day's budget nor bury the private channel, and their excess waits", async () => {
  const world = await openForum({ settings: { ...ticking, limits: { authorPostsPerHour: 6 } } });
  const { discord, forums, player, team, sql } = world;
  const open = () => world.cards(/\*\*Quarantined post/);

  const attacks = [1, 2, 3, 4, 5, 6].map((n) => discord.post(player, forums.bugs, `Favour ${n}`, attack));
  await world.card(/6 posts are in quarantine/);
  await world.until(() => open().length === 3);
  const excess = [1, 2].map(() => discord.post(player, forums.questions, docking.title, docking.body));
  await world.eventually(async () => (await sql`select from posts`).length === 8);
  await world.report(docking, "questions", world.newPlayer());
  await world.run();
  expect([world.calls("guard").length, excess.flatMap(world.said)]).toEqual([7, []]);

  // Deleting a flagged post frees no place for another card; a ruling does.
  const [first, second] = open();
  discord.deleteThread(attacks.find(({ id }) => first.text.includes(id)));
  await world.card(/5 posts are in quarantine/);
  await world.press(team[0], second, "Dismiss");
  await world.card(/4 posts are in quarantine/);
  await world.until(() => open().length === 2);
  expect(world.cards(/Quarantined post/)).toHaveLength(4);

  await sql`update spend set usd = 2 where id = (select min(id) from spend where "authorId" = ${player.id})`;
  await world.reconfigure({ limits: { authorPostsPerHour: 60 } });
  await world.report(docking, "questions", world.newPlayer());
  expect([world.calls("guard").length, excess.flatMap(world.said)]).toEqual([8, []]);
  await sql`update spend set at = at - interval '1 day'`;
  for (const thread of excess) await world.hears(thread, /Get within 5 km/);
});
