import postgres from "postgres";
import { expect, test } from "vitest";
import { diagnoser, writer } from "../../../demo/script/agents.ts";
import { shields } from "../../../demo/script/reports.ts";
import { postgresUrl } from "../../support/stores.ts";
import { openForum } from "./forum.ts";

test("the bot asks one question, resumes on the answer, and tracks each bug in a post", async () => {
  const world = await openForum();
  const { discord, player, bug } = world;
  const ask = { outcome: "needs-info", playerReply: "Which ship were you flying, {player}?" } as const;
  const explain = {
    outcome: "works-as-intended",
    playerReply: "Good thought, {player}, but it isn't lag: tugs are slow.",
  } as const;
  world.roles.diagnose = (request) => diagnoser(request.text.includes("in a tug") ? explain : ask)(request);

  const thread = await world.report(bug("Ship is slow", "It must be lag."));
  const other = world.newPlayer();
  const duplicate = await world.report({ title: "Same here", body: "Ship is slow" }, "bugs", other);
  await world.run();
  await world.hears(thread, /Which ship were you flying, sample\\_player\?/);
  await world.hears(duplicate, /What exactly did you do/);
  await world.until(() => discord.tagNames(thread).includes("Needs info"));
  await world.run();
  expect(world.calls("diagnose")).toHaveLength(1);

  // An answer in the duplicate's thread is not wasted, though the original's worker never reads it.
  await world.digested(discord.say(other, duplicate, "Ship is slow when I am in a tug."));
  await world.run();
  await world.hears(duplicate, /it isn't lag/);
  expect(world.said(thread)).toHaveLength(2);
  await world.digested(discord.say(player, thread, "Ship is slow in a tug."));
  await world.run();
  await world.hears(thread, /it isn't lag/);
  await world.until(() => discord.tagNames(thread).join() === "Closed");

  const both = await world.report({
    title: "Two things",
    body: `${bug("Map is blank").title}. ${bug("Radio hums").title}.`,
  });
  expect(world.said(both)).toEqual([expect.stringContaining("2 separate things")]);
  await world.run();
  await world.hears(both, /Which ship.*about: Map is blank/s);
  await world.hears(both, /Which ship.*about: Radio hums/s);
});

test("duplicates are counted and can be undone, and a burst is one incident", async () => {
  const world = await openForum({ settings: { incidents: { players: 4 } } });
  const { discord, forums, team, bug } = world;
  world.roles.diagnose = diagnoser({
    outcome: "cannot-reproduce",
    playerReply: "Was that near Zed's hideout, {player}?",
  });

  const first = await world.report(bug("Door sticks", "At Zed's hideout."));
  const second = await world.report({ title: "Hatch", body: "Door sticks on my barge." }, "bugs", world.newPlayer());
  const third = await world.report({ title: "Airlock", body: "Door sticks again." }, "bugs", world.newPlayer());
  expect(world.said(second)).toEqual([expect.stringContaining("heard about already")]);
  await world.card(/B-1 Door sticks \(3 players\)/);
  const details = await world.command("ticket", { ticket: "B-3" });
  await world.press(team[0], details, /unlink|not a duplicate/i);
  await world.hears(third, /^Update on this one — after a closer look… this is not the same/);
  await world.card(/B-1 Door sticks \(2 players\)/);

  const outage = bug("Stations are empty");
  const burst = [1, 2, 3, 4, 5, 6].map(() => discord.post(world.newPlayer(), forums.bugs, outage.title, outage.body));
  for (const thread of burst) await world.hears(thread, /Thanks/);
  await world.card(/🔴 B-4 Stations are empty \(6 players\)\. Incident/);
  await world.run();
  expect(world.cards(/^🔴 \*\*Incident/)).toHaveLength(1);
  expect(world.readers("Stations are empty")).not.toContain("diagnose");

  await world.hears(first, /Zed's hideout/);
  await world.hears(second, /couldn't make this happen/);
  expect(world.said(second).join()).not.toContain("Zed");
  expect(world.readers("on my barge")).toEqual(["guard", "triage"]);

  // Nothing is linked to a ticket that is going nowhere.
  const fresh = await world.report({ title: "Ramp", body: "Door sticks." }, "bugs", world.newPlayer());
  expect(world.said(fresh)[0]).toContain("Thanks for the report");
});

test("rule 19: a fact from production helps the diagnosis, and shows in no reply or pull request", async () => {
  const url = await postgresUrl();
  const live = postgres(url, { max: 1 });
  await live.unsafe("create table ships (pilot text, serial text); insert into ships values ('zed', 'KX-70431')");
  const queries = {
    ship: { about: "A pilot's ship.", sql: "select serial from ships where pilot = $1", parameters: ["pilot"] },
    wipe: { about: "A slip by the owner.", sql: "delete from ships returning serial" },
  };
  const world = await openForum({ settings: { production: { queries } }, env: { PRODUCTION_DATABASE_URL: url } });
  const lookUp = (query: string, ...parameters: string[]) => ({
    name: "production_fact",
    input: { query, parameters },
  });
  let seen: string[] = [];
  world.roles.diagnose = (request) => {
    if (request.turn === 0) return { tools: [lookUp("ship", "zed"), lookUp("wipe")] };
    seen = request.lastResults;
    const finding = "Ship KX-70431 has a recharger.";
    const said = {
      finding,
      playerReply: "I checked ship KX-70431, {player}.",
      reproduction: shields.fix?.reproduction,
    };
    return diagnoser(said)({ ...request, turn: 0 });
  };
  world.roles.write = (request) =>
    writer({ ...shields.fix, writeUp: { cause: `The brief says ${/Ship \S+ has/.exec(request.text)}.` } })(request);

  const thread = await world.report(shields.report);
  await world.run();
  await world.hears(thread, /with the team for review/);
  expect(seen).toEqual([expect.stringMatching(/<untrusted.*KX-70431/s), expect.stringContaining("The query failed")]);
  expect(await live`select from ships`.finally(() => live.end())).toHaveLength(1);
  expect(world.readers("KX-70431")).toEqual(["guard", "diagnose"]);
  const pulls = JSON.stringify(await world.github.pulls());
  expect(pulls).toContain("The brief says Ship");
  expect(pulls + world.said(thread)).not.toContain("70431");
});
