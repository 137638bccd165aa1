import { expect, test } from "vitest";
import { docking, mystery } from "../../../demo/script/reports.ts";
import { openForum } from "./forum.ts";

test("eighteen bad replies are recalled with one command, and one is retracted or corrected from its menu", async () => {
  const world = await openForum();
  const { discord, forums, team, player } = world;
  const innocent = await world.report(mystery, "questions");
  const threads = Array.from({ length: 18 }, () =>
    discord.post(world.newPlayer(), forums.questions, docking.title, docking.body),
  );
  for (const thread of threads) await world.hears(thread, /5 km/);
  for (const thread of threads) await world.digested(thread);
  for (const thread of threads.slice(0, 9)) discord.archive(thread);

  expect((await world.command("recall", { text: "5 km" }, player)).text).toContain("only the dev team");
  const preview = await world.command("recall", { text: "WITHIN 5 KM" });
  expect(preview.text).toContain("18 replies hold that text");
  expect(String(preview.attachments[0].data).split("\n")).toHaveLength(18);
  expect(threads.flatMap(world.said).join()).not.toContain("█");
  expect(await world.press(team[0], preview, "Redact all")).toBe("Redacted 18 replies.");
  for (const thread of threads)
    expect(world.said(thread)).toEqual([expect.stringMatching(/^Hi pilot\d+! Get ███ and slow/)]);

  discord.deleteThread(threads.pop());
  expect(await world.press(team[0], await world.command("recall", { text: "10 m/s" }), "Delete all")).toBe(
    "Deleted 18 replies.",
  );
  expect(threads.flatMap(world.said)).toEqual([]);
  expect(threads.filter(({ archived }) => archived)).toHaveLength(9);
  expect(world.said(innocent)).toHaveLength(1);
  expect((await world.command("recall", { text: "10 m/s" })).text).toContain("No reply of mine");

  const menu = async (message, correction: string) =>
    (await (await discord.submit(discord.contextMenu(team[0], message, "Retract or correct"), { correction })).reply)
      .text;
  const [wrong] = discord.botMessages(innocent);
  expect((await discord.contextMenu(player, wrong, "Retract or correct").reply).text).toContain("only the dev team");
  expect(await menu(innocent.starter, "")).toContain("not a reply that I sent");
  expect(await menu(wrong, "See https://github.com/a/b/pull/3")).toContain("I did not send that");
  expect(wrong.deleted).toBe(false);
  await menu(wrong, "Wrecks are just scenery, {player}.");
  const corrected = await world.hears(
    innocent,
    /^Update on this one — after a closer look… Wrecks are just scenery, sample/,
  );
  await world.digested(innocent);
  await menu(corrected, "");
  await world.hears(innocent, /wasn't right/);
  expect(world.said(innocent)).toHaveLength(1);
});
