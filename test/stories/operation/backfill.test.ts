import postgres from "postgres";
import { expect, onTestFinished, test } from "vitest";
import { docking, nearby, paintJobs, shields, wrecks } from "../../../demo/script/reports.ts";
import { openWorld } from "../../support/world.ts";

const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000);

test("rule 12: a backfill waits for its button, takes only what it showed, keeps to the budget and outlives a crash", {
  timeout: 600_000,
}, async () => {
  const world = await openWorld({ start: false });
  const { discord, forums, player, team } = world;
  const old = (days: number, forum: string, { title, body }: { title: string; body: string }, by = player) => {
    const post = discord.post(by, forum, title, body, { at: daysAgo(days) });
    discord.archive(post, { at: daysAgo(days - 1) });
    return post;
  };
  const tooOld = old(200, forums.bugs, wrecks.report);
  const chosen = [
    old(30, forums.bugs, nearby.report),
    old(20, forums.bugs, shields.report),
    old(10, forums.bugs, nearby.again, discord.addUser("second_pilot")),
  ];
  const idea = old(5, forums.features, paintJobs.report);
  await world.start();

  expect((await world.command("backfill", { age: "90" })).text).toContain("with its unit");
  expect((await world.command("backfill", { age: "1d" })).text).toBe("Nothing in the backlog matches that.");
  expect((await world.command("backfill", { newest: 2 })).text).toContain("2 of 5 old threads");
  const preview = await world.command("backfill", { forum: "bugs", age: "90d" });
  expect(preview.text).toMatch(/3 of 4 old threads.*Estimated cost: \*\*\$0\.05\*\*/s);
  expect(world.model.requests).toEqual([]);

  const thinking = world.stall("guard", ({ text }) => text.includes(shields.report.title));
  expect((await discord.click(team[0], preview, "Take on 3 threads").reply).text).toContain("Taking on 3 threads");
  await thinking.reached;
  await world.bot?.stop("SIGKILL");
  thinking.release();
  const sql = postgres(world.env.DATABASE_URL as string, { max: 1 });
  onTestFinished(() => sql.end());
  await sql`insert into spend (role, usd, settled) values ('write', 25, true)`;
  await world.start();

  // Half of the day's budget is gone: the thread in hand and new posts go on, and the rest of the backlog waits.
  await world.hears(chosen[1], /./);
  await world.report(docking, "questions");
  expect((await world.command("backfill")).text).toContain("under way, with 1 thread to go");
  await sql`update spend set at = at - interval '1 day'`;
  await world.card(/Backfill finished.* 3 old threads/);
  await world.hears(chosen[2], /./);
  expect((await discord.click(team[0], preview, "Take on 3 threads").reply).text).toContain("already");
  expect([tooOld, ...chosen, idea].map((post) => world.said(post).length)).toEqual([0, 1, 1, 1, 0]);
  expect((await world.command("status")).text).toMatch(/B-1 .*2 players/);

  await world.command("pause");
  await discord.click(team[0], await world.command("backfill"), "Take on 2 threads").reply;
  await discord.click(team[0], await world.command("backfill"), "Stop the backfill").reply;
  await world.command("resume");
  expect((await world.command("backfill")).text).toMatch(/^\*\*2 of 2 old threads/);
});
