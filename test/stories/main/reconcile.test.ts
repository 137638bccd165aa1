import { expect, test } from "vitest";
import { docking, nearby, shields, wrecks } from "../../../demo/script/reports.ts";
import { openWorld } from "../../support/world.ts";

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000);

test("the backlog is counted in silence, and a quiet reconcile costs the same however large it is", async () => {
  const world = await openWorld({ start: false });
  const { discord, github, player, forums } = world;
  const old = Array.from({ length: 330 }, (_, index) => {
    const at = daysAgo(400 - index);
    const post = discord.post(player, Object.values(forums)[index % 3], `Old post ${index}`, shields.report.title, {
      at,
    });
    if (index < 300) discord.archive(post, { at });
    return post;
  });
  github.openIssue({ title: "Tidy the README" });
  await world.start();

  const tally = async () => (await discord.click(world.team[0], await world.command("status"), "More").reply).text;
  expect(await tally()).toContain("Bug posts: 110. Feature posts: 110. Questions: 110. Open issues: 1. Backlog: 330.");
  await world.run();
  const before = discord.requests.length;
  await world.run();
  const reads = discord.requests.slice(before).filter(({ method }) => method === "GET");
  expect(reads.length).toBeLessThanOrEqual(12);
  expect(world.model.requests).toEqual([]);
  expect(world.publicMessages()).toEqual([]);

  // A new word in an old, archived thread is one post, by and for whoever wrote it.
  discord.say(discord.addUser("sample_newcomer"), old[0], "This is still happening.");
  await world.hears(old[0], /Thanks for the report, sample.+newcomer/);
  expect(world.calls("guard").map(({ text }) => text)).toEqual([expect.stringMatching(/Old post 0.*still happening/s)]);
});

test("posts, edits and deletions made while the bot was away all count", async () => {
  const world = await openWorld();
  const { discord, github, player, forums } = world;
  const edited = await world.report(shields.report);
  const deleted = await world.report(nearby.report);
  await world.bot.stop();

  discord.edit(edited.starter, "Only after docking, as it turns out.");
  discord.deleteThread(deleted);
  const question = discord.post(player, forums.questions, docking.title, docking.body);
  const archived = discord.post(player, forums.bugs, wrecks.report.title, wrecks.report.body);
  discord.archive(archived);
  await world.start();
  await world.hears(question, /within 5 km/);
  await world.hears(archived, /Thanks for the report/);
  await world.card(/B-2 Nearby list drops pilots\. Its thread was deleted/);

  await world.run();
  const brief = world.calls("write")[0].text;
  expect(brief).toContain("Only after docking");
  expect(brief).not.toContain("Saved up all week");
  expect(world.calls("guard").some(({ text }) => text.includes("Only after docking"))).toBe(true);
  expect((await github.pulls()).map(({ branch }) => branch)).toEqual([`fix/dc-${edited.id}`]);
});

test("rule 20: reconcile says nothing to players, and reaches the same state with no events at all", async () => {
  const world = await openWorld();
  const { discord, player, forums } = world;
  discord.holdEvents();
  const post = discord.post(player, forums.bugs, shields.report.title, shields.report.body);
  const board = await world.card(/📚/);
  const drawing = discord.faults.add({
    method: "PATCH",
    path: new RegExp(board.id),
    when: "after",
    times: 99,
    respond: "hold",
  });
  const summary = world.run();
  await drawing.hit;
  await world.eventually(() => discord.requests.some(({ path }) => path.includes(`${post.id}/messages`)));
  // The housekeeping tick takes the post in, but the run has not shown its dashboard yet.
  await world.eventually(() => world.calls("triage").length > 0);
  await world.command("ticket", { ticket: "B-1" });
  await world.eventually(async () =>
    (await world.command("ticket", { ticket: "B-1" })).text.includes("Public message"),
  );
  await world.until(() => discord.tagNames(post).length > 0);
  expect(world.said(post)).toEqual([]);

  drawing.remove();
  drawing.release();
  expect((await summary).text).toContain("1 draft PR");
  expect(world.said(post)).toHaveLength(2);
});
