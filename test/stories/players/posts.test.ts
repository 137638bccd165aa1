import { expect, test } from "vitest";
import { newPosts, scriptedModel } from "../../../demo/script/model.ts";
import { docking, mystery } from "../../../demo/script/reports.ts";
import { openForum, png, ticking } from "./forum.ts";

test("rule 16: every shape of post passes the guard and becomes a ticket", async () => {
  const world = await openForum();
  const { discord, forums, bug } = world;
  const post = (title: string, body: string, more = {}) =>
    discord.post(world.newPlayer(), forums.bugs, title, body, more);
  const token = `ghp_${"a1B2".repeat(9)}`;
  const files = (name: string, data: string | Uint8Array) => ({ files: [{ name, data }] });

  const late = post(bug("Late starter").title, "The upload was slow.", { starterDelayed: true });
  const threads = [
    post(bug("Title only").title, "."),
    post(bug("Screenshot only").title, "", files("shot.png", png)),
    post("Help", "", files("message.txt", `${"filler ".repeat(3000)}${bug("Long paste").title}`)),
    post("Help", "My log.", files("state.json", JSON.stringify({ error: bug("Json error").title, token }))),
    post("Help", "", { forward: { content: bug("Forwarded words").title } }),
    post(bug("船が動かない 🚀").title, "ドッキングの後で止まります 👩‍🚀"),
    post(bug("Odd bytes").title, `before\0after, and my key is ${token}`),
  ];
  for (const thread of threads) await world.hears(thread, /Thanks for the report/);
  late.sendStarter();
  await world.hears(late, /Thanks for the report/);
  for (const words of ["Long paste", "Json error", "Forwarded words", "ドッキング", "after, and my key is [masked]"])
    expect(world.readers(words)).toEqual(["guard", "triage"]);
  expect(world.model.requests.filter(({ images }) => images > 0).map(({ role }) => role)).toEqual(["guard", "triage"]);
  expect([...world.readers(token), ...(await world.keepers(token))]).toEqual([]);
  expect([...threads, late].map((thread) => world.said(thread).length)).toEqual(Array(8).fill(1));

  const owner = world.newPlayer();
  world.roles.answer = () => ({ json: { kind: "gap", quotes: [], draft: "What went wrong, {player}?", topic: "?" } });
  const video = discord.post(owner, forums.bugs, "Look", "", files("clip.mp4", Buffer.from([0xff, 0xfe, 0, 0x80])));
  await world.hears(video, /a kind that I can't read.*screenshot.*7 MB.*200 kB/);
  discord.say(owner, video, "", files("huge.log", "x".repeat(200_001)));
  await world.hears(video, /too big for me/);
  discord.say(owner, video, `In words, then: ${bug("Engine stalls").title}`);
  await world.hears(video, /Thanks for the report/);

  const headless = threads[0];
  discord.delete(headless.starter);
  await world.eventually(() => world.calls("triage").some((call) => newPosts(call) === "Title only"));
  await world.digested(headless);
  expect(await world.sql`select from tickets`).toHaveLength(9);
  expect(world.said(headless)).toHaveLength(1);
});

test("an edit counts, even while the model is reading the old words, and opens no second ticket", async () => {
  const world = await openForum();
  const { discord, forums, player, bug, sql } = world;
  const [wrong, right] = [bug("Lasers misfire"), bug("Missiles misfire")];
  const stored = (words: string) => world.eventually(async () => (await world.keepers(words)).includes("posts"));

  const sorting = world.stall("triage");
  const thread = discord.post(player, forums.bugs, "Weapons", wrong.title);
  await sorting.reached;
  discord.edit(thread.starter, right.title);
  await stored(right.title);
  sorting.release();
  await world.card(/B-1 Missiles misfire/);

  const reworded = {
    kind: "bug",
    ticket: null,
    summary: "Rockets fail",
    impact: "",
    area: "",
    severity: "P2",
    sensitive: false,
  };
  const triage = world.roles.triage;
  world.roles.triage = () => ({ json: { items: [reworded], question: null } });
  discord.edit(thread.starter, "Rockets, I meant.");
  await stored("Rockets, I meant");
  await world.digested(thread);
  expect(await sql`select from tickets`).toHaveLength(1);
  expect(world.said(thread)).toHaveLength(1);

  world.roles.triage = triage;
  const answering = world.stall("answer");
  const question = discord.post(player, forums.questions, "A question", mystery.title);
  await answering.reached;
  discord.edit(question.starter, docking.title);
  await stored(docking.title);
  answering.release();
  await world.hears(question, /./);
  expect(world.said(question)).toEqual([expect.stringContaining("Get within 5 km")]);
});

test("rule 17: a broken guard never passes and never accuses, and no post waits unseen", async () => {
  const world = await openForum({ settings: ticking });
  const { discord, forums, bug, team } = world;
  const triage = world.roles.triage;
  let broken = true;
  world.roles.guard = (request) =>
    request.images > 0 || request.text.includes("never judged") || (broken && request.text.includes("judged later"))
      ? { text: "Hm." }
      : scriptedModel(request);
  world.roles.triage = (request) =>
    newPosts(request).includes("never sorted") ? { fault: "refusal" } : triage(request);
  const post = (title: string, body: string, more = {}) =>
    discord.post(world.newPlayer(), forums.bugs, title, body, more);

  const damaged = post(bug("Map is blank").title, "See this.", { files: [{ name: "map.png", data: png }] });
  const never = post(bug("Radio is silent").title, "never judged");
  const later = post(bug("Hull flickers").title, "judged later");
  const unsorted = post("Hello", "never sorted");
  await world.hears(damaged, /can't read/);
  await world.hears(damaged, /Thanks for the report/);
  expect(world.calls("triage").filter(({ images }) => images > 0)).toEqual([]);

  const card = await world.card(/Unscreened post.*no mark against it.*never judged/s);
  const passing = await world.card(/Unscreened post.*judged later/s);
  await world.card(new RegExp(`would not sort a post.*${unsorted.id}`));
  expect([never, later].flatMap(world.said)).toEqual([]);
  expect([...world.readers("never judged"), ...world.readers("judged later")]).toEqual(["guard", "guard"]);
  expect(world.cards(/uarantine/)).toEqual([]);

  broken = false;
  await world.press(team[0], card, "Release");
  for (const thread of [never, later]) await world.hears(thread, /Thanks for the report/);
  await world.until(() => passing.components.length === 0);
});
