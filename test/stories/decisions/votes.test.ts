import { expect, test } from "vitest";
import { bookmarks, paintJobs, wrecks } from "../../../demo/script/reports.ts";
import { openWorld } from "../../support/world.ts";
import { answerTo, attached, bothChoose, callThreads, fillIn, onlyPull, shows, whileWriting } from "./team.ts";

test("rule 13: one voice on three calls moves nothing, and of two disputes and one agreement exactly one proceeds", async () => {
  // The feature is past this cap for fixes, so it can only pass under the cap for features.
  const world = await openWorld({ settings: { limits: { fixLines: 2 } } });
  const [ana, ben] = world.team;
  const bug = await world.report(wrecks.report);
  const wanted = await world.report(bookmarks.report, "features");
  const unwanted = await world.report(paintJobs.report, "features");
  await world.run();
  const cardOf = (label: string) =>
    world.until(() =>
      callThreads(world)
        .find(({ name }) => name.startsWith(label))
        ?.messages.find(({ components }) => components.length),
    );
  const [loot, build, paint] = [await cardOf("B-1"), await cardOf("F-2"), await cardOf("F-3")];
  expect((await world.card(/Decision needed.*F-2/)).text).toContain("way back to a good belt.\n1 player asked for it.");
  expect(loot.text).toContain("**B.** Only the pilot who towed it: Your haul is safe.");

  for (const card of [loot, build, paint]) await world.vote(ana, card, /^A\./);
  world.discord.say(ben, build.channelId, "Yes, agreed, +1");
  await shows(world, loot, new RegExp(`1 of 2 votes. Not heard from: <@${ben.id}>\n.*← sample.?_dev.?_a`));
  expect((await world.run()).text).toContain("Nothing new.");
  expect(world.calls("write")).toEqual([]);
  expect([bug, wanted, unwanted].map((post) => world.said(post).length)).toEqual([1, 1, 1]);

  await world.vote(ben, loot, /^B\./);
  await world.vote(ben, paint, /Decline/);
  await world.vote(ben, build, /Accept/);
  await world.run();
  const pull = await onlyPull(world);
  expect(pull).toMatchObject({ branch: `feat/fr-${wanted.id}`, draft: true });
  expect(pull.body).toMatch(/lines \d+ of 300, files 3 of 8/);
  expect(world.calls("write")).toHaveLength(1);
  await world.hears(wanted, /with the team for review/);
  expect([bug, unwanted].map((post) => world.said(post).length)).toEqual([1, 1]);

  await world.vote(ana, paint, /Decline/);
  await world.hears(unwanted, /decided to leave things as they are for now. Please keep the ideas coming/);
});

test("rule 14: votes bind to one wording and today's team, and a scope decision reaches a worker after a restart", async () => {
  const world = await openWorld({ start: false });
  const [ana, ben] = world.team;
  const [leaver, outsider] = ["leaver", "moderator"].map((name) =>
    world.discord.addUser(name, { team: true }),
  ) as typeof world.team;
  const setTeam = (...members: (typeof world.team)[number][]) =>
    Object.assign(world.options.settings ?? {}, { team: { members: members.map(({ id }) => id) } });
  setTeam(ana, ben, leaver);
  await world.start();
  await world.report(wrecks.report);
  await world.run();
  const card = await world.card(/^\*\*Who may loot/);

  await world.vote(ana, card, /Anyone/);
  expect(await world.vote(outsider, card, /Anyone/)).toBe("Sorry, only the dev team can use this.");
  expect(await fillIn(world, ben, card, /Reword/, { question: "  " })).toMatch(/blank/);
  await fillIn(world, ben, card, /Reword/, { question: "Which belts get the new rule?" });
  await shows(world, card, /Which belts get the new rule\?\*\*\n🔴 0 of 2 votes/);
  const stale = await world.discord.click(ben, card, /Anyone/, { version: 0 }).reply;
  expect(stale).toMatchObject({ text: expect.stringMatching(/reworded. Read it again/), flags: 64 });

  await world.vote(leaver, card, "Hold");
  await fillIn(world, ana, card, /Something else/, { option: "Do all thirty, not four" });
  await shows(world, card, /all thirty/);
  await world.vote(ben, card, /all thirty/);
  await shows(world, card, /No decision while a hold.*\n✋ On hold: leaver\n.*not four ← \S+, \S+$/s);
  await answerTo(world, "hold", "B-1", {}, leaver);

  setTeam(ana, ben);
  await world.restart();
  await shows(world, card, /Decided: \*\*C\*\*/);
  expect(await world.vote(leaver, card, "Hold")).toMatch(/only the dev team/);
  expect(await world.vote(ben, card, /all thirty/)).toMatch(/Your vote is in/);
  await world.run();
  expect(world.calls("write")[0]?.text).toContain(
    '- "Which belts get the new rule?": "Do all thirty, not four" (["sample_dev_a","sample_dev_b"], ',
  );

  const history = await attached(world, "B-1");
  const where = `https://discord.com/channels/${world.discord.ids.guild}/${card.channelId}/${card.id}`;
  for (const line of [
    "Reported by sample_player.",
    'sample_dev_a voted "Anyone" on "Who may loot a wreck once its tow line is released?"',
    `Decided by sample_dev_a and sample_dev_b: "Do all thirty, not four" on "Which belts get the new rule?".  ${where}`,
    "Attempt: failed.",
    "Public message, sent: Thanks for the report",
  ])
    expect(history).toContain(line);
  expect(history).not.toContain("moderator");
  expect(await answerTo(world, "ticket", "B-1")).toMatch(/cost \$\d+\.\d\d of \$5/);
});

test("rule 13: clicks at one instant make one decision; a change of mind stops the work, a Hold keeps the patch, and an open PR is marked", async () => {
  const world = await openWorld();
  const [ana, ben] = world.team;
  await world.report(wrecks.report);
  await world.run();
  const card = await world.card(/^\*\*Who may loot/);
  await Promise.all([ana, ben, ben, ana].map((member) => world.vote(member, card, /Anyone/)));
  expect((await attached(world, "B-1")).match(/voted|Decided by/g)).toEqual(["voted", "voted", "Decided by"]);

  // The writer is let go only after the run has ended, so the run cannot have waited for it.
  const writing = world.stall("write");
  const run = world.run();
  await writing.reached;
  await world.vote(ben, card, /Only the pilot/);
  await run;
  writing.release();
  expect(world.calls("write")).toHaveLength(1);
  expect(await attached(world, "B-1")).not.toContain("Attempt:");

  await world.vote(ben, card, /Anyone/);
  await whileWriting(world, () => world.vote(ana, card, "Hold"));
  expect(Object.keys(await world.github.branches())).toEqual(["main"]);
  expect(await attached(world, "B-1", "diff")).toContain("+  ship.towing.claimedBy = null;");

  await bothChoose(world, card, /Anyone/);
  await world.run();
  expect(world.calls("write")).toHaveLength(2);
  expect((await onlyPull(world)).body).toMatch(/## Decisions\n\n- Who may loot.*\*\*Anyone\*\*/);

  const marked = async () => (await onlyPull(world)).labels.includes("needs-devteam");
  await world.vote(ben, card, /Only the pilot/);
  await world.eventually(async () => (await onlyPull(world)).comments[0]?.body.startsWith("Do not merge this while"));
  expect(await marked()).toBe(true);
  await world.vote(ben, card, /Anyone/);
  await world.eventually(async () => !(await marked()));
});
