import { expect, test } from "vitest";
import { nearby, shields } from "../../../demo/script/reports.ts";
import { openWorld } from "../../support/world.ts";

test.each(["embedded", "postgres"] as const)("a bug report becomes a proven draft PR (%s)", async (store) => {
  const world = await openWorld({ store });
  const { discord, github } = world;
  const main = (await github.branches()).main;
  const post = await world.report(shields.report);
  await world.until(() => discord.tagNames(post).includes("Tracked"));
  await world.card(/B-1 Shield recharger does nothing\. New\. I will look in the next run/);
  // Rule 12: a report alone changes no code.
  expect(world.calls("diagnose")).toEqual([]);

  expect((await world.run()).text).toMatch(
    /^🟢 \*\*Run finished\.\*\* 1 draft PR \(B-1\)\. Spent \$0\.\d\d of \$25\.$/,
  );
  const [pull, ...others] = await github.pulls();
  expect(others).toEqual([]);
  expect(pull).toMatchObject({ branch: `fix/dc-${post.id}`, draft: true, merged: false, labels: ["claude-fix"] });
  expect(pull.diff).toContain("+++ b/test/recharger.test.js");
  expect(pull.diff).toMatch(/^\+.*module\.shieldPerTurn/m);
  for (const part of [
    "What the player saw",
    "Root cause",
    "The change",
    "**SAFE.**",
    main,
    `/${post.id})`,
    "lines 2 of 200",
    "ponytail",
    "adversary",
  ]) {
    expect(pull.body).toContain(part);
  }
  expect(pull.body).toMatch(/tests only: +exit 1 .*whole patch: exit 0.*12 !== 17/s);
  expect(pull.body).not.toContain("Saved up all week");
  expect((await github.branches()).main).toBe(main);

  expect(world.said(post)).toEqual([
    "Thanks for the report, sample\\_player. I've logged it to be looked into, and I'll post any news here.",
    "I reproduced this, sample\\_player, and a possible fix is now with the team for review. It isn't in the game yet. If it ships, I'll tell you here.",
  ]);
  expect(discord.tagNames(post)).toEqual(["In review"]);
  const dashboard = await world.card(
    /1 fix is ready to review.*\n🔴 Nothing.*\n🟡 B-1 Shield recharger does nothing\. Draft PR, proven, low risk\./,
  );
  expect(dashboard.components[0].components).toMatchObject([{ label: "Open PR B-1", url: pull.url }]);

  // Rule 26: after a restart and another run there is still one dashboard, and nothing is said or done twice.
  await world.restart("SIGTERM");
  const calls = world.model.requests.length;
  expect((await world.run()).text).toContain("Nothing new.");
  expect(world.model.requests).toHaveLength(calls);
  expect(world.privateMessages().filter(({ text }) => text.includes("📚"))).toEqual([dashboard]);
  expect(world.said(post)).toHaveLength(2);
  expect(await github.pulls()).toHaveLength(1);
});

test("rule 13: nobody outside the team list can use any command or button, whatever their roles", async () => {
  const world = await openWorld();
  const { discord } = world;
  const moderator = discord.addUser("sample_moderator", { team: true });
  await world.report(nearby.report);
  const dashboard = await world.card(/B-1/);

  const subcommands = discord.guild.commands.find(({ name }) => name === "bugbot")?.options ?? [];
  expect(subcommands.length).toBeGreaterThan(15);
  const tries = [
    ...subcommands.map(({ name, options = [] }) => {
      const needed = options.filter(({ required }) => required);
      const values = needed.map((option) => [
        option.name,
        option.choices?.[0]?.value ?? (option.type === 3 ? "B-1" : 1),
      ]);
      return discord.command(moderator, `bugbot ${name}`, Object.fromEntries(values));
    }),
    ...["Run", "Pause", "More"].map((label) => discord.click(moderator, dashboard, label)),
    discord.contextMenu(moderator, world.publicMessages()[0], "Retract or correct"),
  ];
  for (const attempt of tries)
    expect(await attempt.reply).toMatchObject({ text: "Sorry, only the dev team can use this.", flags: 64 });
  expect(await discord.autocomplete(moderator, "bugbot ticket", { ticket: "" }).choices).toEqual([]);
  expect(await discord.autocomplete(world.team[0], "bugbot ticket", { ticket: "near" }).choices).toMatchObject([
    { value: "B-1" },
  ]);

  expect((await world.command("status")).text).toMatch(
    /^\*\*Nothing needs you\.\*\*\n🔴 Nothing to decide\.\n🟡 B-1 .*New\./,
  );
  expect(world.calls("diagnose")).toEqual([]);
});
