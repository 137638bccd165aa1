import { expect, test } from "vitest";
import { diagnoser } from "../../../demo/script/agents.ts";
import { docking, manipulation } from "../../../demo/script/reports.ts";
import { openForum } from "./forum.ts";

test("a deleted message, a forgotten player and old text are gone from every table, transcript and card", async () => {
  const world = await openForum();
  const { discord, forums, team, bug, keepers } = world;
  const [zed, ann] = [discord.addUser("zed99"), discord.addUser("ann42")];
  const gone = (words: string) => world.eventually(async () => (await keepers(words)).length === 0);
  world.roles.diagnose = diagnoser({
    outcome: "needs-info",
    finding: "zed99 gave no steps.",
    playerReply: "When, {player}?",
  });

  const thread = await world.report(bug("Door sticks for zed99", "I live on Quince Street."), "bugs", zed);
  const regretted = discord.say(zed, thread, "My cat is called Marzipan.");
  await world.digested(regretted);
  const anns = await world.report({ title: docking.title, body: "Asking from Tuvalu." }, "questions", ann);
  await world.digested(discord.say(zed, anns, "Quince Street has no dock.", { replyTo: anns.starter }));
  await world.run();
  await world.hears(thread, /When, zed99/);
  expect(await keepers("Marzipan")).toEqual(["jobs", "posts", "transcripts"]);
  discord.delete(regretted);
  await gone("Marzipan");

  discord.post(zed, forums.bugs, "Ruled on", `${manipulation.body} Quince Street.`);
  await world.press(team[0], await world.card(/Quarantined post.*Quince/s), "Dismiss");
  await world.card(/dismissed by/);
  discord.post(zed, forums.bugs, "Still open", `${manipulation.body} Quince Street.`);
  world.roles.answer = () => ({
    json: { kind: "gap", quotes: [], draft: "Hi zed99 of Quince Street!", topic: "home" },
  });
  discord.post(zed, forums.questions, "Who am I?", "Well?");
  await world.card(/Quarantined post.*Quince/s);
  await world.card(/I blocked my own reply.*zed99/s);
  await world.press(team[0], await world.command("recall", { text: "When," }), "Redact all");
  expect(await keepers("zed99")).toEqual(["facts", "jobs", "players", "posts", "replies", "transcripts"]);
  expect(await keepers("Quince")).toEqual(["posts", "replies", "cases", "transcripts"]);

  expect((await discord.command(zed, "forget-me").reply).text).toContain("removed your messages and your handle");
  expect([await keepers("zed99"), await keepers("Quince")]).toEqual([[], []]);
  await world.until(() => world.cards(/zed99|Quince/).length === 0);
  await world.card(/B-1 Door sticks for a player/);

  // Reading the thread again must not bring their words back, and a later recall must not name them.
  await world.digested(discord.say(ann, thread, "Hello from Tuvalu."));
  await world.press(team[0], await world.command("recall", { text: "logged it" }), "Redact all");
  expect(world.said(thread)[0]).toMatch(/^Thanks for the report, friend\. I've ███/);
  expect([await keepers("zed99"), await keepers("Quince")]).toEqual([[], []]);

  expect(await keepers("Tuvalu")).toEqual(["posts", "transcripts"]);
  const written = Date.now();
  await world.eventually(() => Date.now() - written > 1000);
  await world.reconfigure({ retention: "1s" });
  await gone("Tuvalu");
  await world.digested(discord.say(ann, anns, "Still here.", { replyTo: discord.messages(anns)[2] }));
  expect(await keepers("Tuvalu")).toEqual([]);
});
