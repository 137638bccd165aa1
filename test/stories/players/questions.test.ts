import { expect, test } from "vitest";
import { newPosts, scriptedModel } from "../../../demo/script/model.ts";
import { docking, leak, mystery, nearby, shields } from "../../../demo/script/reports.ts";
import { openForum, ticking } from "./forum.ts";

test("the bot answers from the docs, follows up, admits a gap, and knows when to keep quiet", async () => {
  const world = await openForum({
    settings: { ...ticking, knowledge: { links: { "docs/": "https://help.example.com/" } } },
  });
  const { discord, player, team } = world;
  const other = discord.addUser("_a_b_");

  const thread = await world.report(docking, "questions", other);
  expect(world.said(thread)).toEqual([
    `${docking.answer.draft.replace("{player}", "\\_a\\_b\\_")}\n<https://help.example.com/docking>`,
  ]);
  expect(world.calls("answer")[0].text).not.toContain("tow line");

  world.roles.answer = (request) =>
    newPosts(request).includes("insurance")
      ? { json: { kind: "answer", quotes: ["Insurance is free."], draft: "It is free!", topic: "ship insurance" } }
      : scriptedModel(request);
  discord.say(other, thread, "And is there insurance if I crash?", { replyTo: discord.botMessages(thread)[0] });
  await world.hears(thread, /I don't know the answer/);
  expect(world.calls("answer")[1].text).toContain("Get within 5 km");
  await world.card(/1 answered, 1 needs a person\. No source for: ship insurance/);

  discord.say(discord.addUser("other_bot", { bot: true }), thread, docking.title);
  await world.digested(discord.say(player, thread, `${docking.title} you ask? Slowly.`, { replyTo: thread.starter }));
  discord.say(team[0], thread, "I can help with this one.");
  await world.digested(discord.say(other, thread, `Thanks. ${docking.title}`));
  expect(world.said(thread)).toHaveLength(2);
  expect([world.calls("guard").length, world.calls("answer").length]).toEqual([4, 2]);

  const misplacedQuestion = await world.report(docking, "bugs");
  const misplacedBug = await world.report(shields.report, "questions");
  expect(world.said(misplacedQuestion)[0]).toContain("Get within 5 km");
  expect(world.said(misplacedBug)[0]).toContain("Thanks for the report");
  await world.card(/B-1 Shield recharger does nothing/);
  const bug = await world.report(nearby.report);
  await world.digested(discord.say(other, bug, docking.title));
  discord.say(player, bug, docking.title);
  await world.hears(bug, /sample\\_player.*Get within 5 km|Get within 5 km.*sample\\_player/s);
  expect(world.said(bug)).toHaveLength(2);

  await world.github.commit({
    "docs/insurance.md": "# Insurance\n\nInsurance is free.",
    "docs/autopilot/1/FINAL.md": "# Insurance\n\nInsurance pays out twice.",
  });
  world.roles.triage = () => ({ json: { items: [], question: "insurance" } });
  await world.eventually(async () => {
    const asked = await world.report({ title: "Cover", body: "Is there insurance?" }, "questions", world.newPlayer());
    return world.said(asked)[0] === "It is free!\n<https://help.example.com/insurance>";
  });
  expect(world.readers("pays out twice")).toEqual([]);
});

test("rules 21 and 22: a spoiler, a secret term and an internal never post, and the team sees why", async () => {
  const world = await openForum({ settings: { spoilers: { terms: ["Void Choir"] } } });
  const { discord, forums } = world;
  expect(world.said(await world.report(mystery, "questions"))[0]).toContain("Happy exploring!");

  const leaked = discord.post(world.player, forums.questions, leak.title, leak.body);
  expect((await world.card(/I blocked my own reply/)).text).toContain("It confirms that she has a secret");
  const slips = [
    "It is not the vOiD **ch**oir.",
    "See [this](https://evil.example/x).",
    "Look in src/towing.js:12.",
    "a".repeat(2001),
    `The key is ${world.github.token}.`,
  ];
  const threads = [leaked];
  for (const draft of slips) {
    world.roles.answer = () => ({ json: { kind: "refusal", quotes: [], draft, topic: "story" } });
    threads.push(discord.post(world.newPlayer(), forums.questions, "Tell me", "Please?"));
    await world.until(() => world.cards(/I blocked my own reply/).length === threads.length);
  }
  delete world.roles.answer;
  world.roles.critic = () => ({ fault: "refusal" });
  threads.push(discord.post(world.newPlayer(), forums.questions, docking.title, docking.body));
  await world.card(/I blocked my own reply.*The critic gave no verdict/s);
  expect(threads.flatMap(world.said)).toEqual([]);
  expect(world.cards(/It holds a secret/).map(({ text }) => text.includes("The key is"))).toEqual([false]);
  await world.card(/1 answered, 7 need a person/);

  const leaky = threads[slips.length];
  await world.digested(discord.say(world.player, leaky, shields.report.title));
  const history = String((await world.command("ticket", { ticket: "B-1" })).attachments[0].data);
  expect(history).toContain("Public message, blocked: It holds a secret");
  expect(history).not.toContain(world.github.token);
});

test("rule 16: while the guard, triage, the answerer or the critic is down nothing posts, and then each question is answered once", async () => {
  const world = await openForum({ settings: ticking });
  const { discord, forums, roles } = world;
  const threads = [];
  for (const role of ["guard", "triage", "answer", "critic"] as const) {
    const script = roles[role];
    const before = world.calls(role).length;
    roles[role] = () => ({ fault: "overloaded" });
    const thread = discord.post(world.newPlayer(), forums.questions, docking.title, docking.body);
    threads.push(thread);
    // One call is four tries, so the fifth belongs to a later pass.
    await world.eventually(() => world.calls(role).length > before + 4);
    expect(world.said(thread)).toEqual([]);
    if (role === "critic") {
      const sofar = world.calls(role).length;
      roles.critic = () => ({ text: "Looks fine to me." });
      await world.eventually(() => world.calls(role).length > sofar + 3);
      expect(world.said(thread)).toEqual([]);
    }
    roles[role] = script;
    await world.hears(thread, /Get within 5 km/);
  }
  await world.run();
  expect(threads.map((thread) => world.said(thread).length)).toEqual([1, 1, 1, 1]);
  expect(world.cards(/Quarantined|I blocked/)).toEqual([]);
  expect(world.cards(/^🟡 The model is not answering/).length).toBeGreaterThan(0);
});

test("rule 20: held replies wait for approval or for a run, and a private channel that everyone can see gets nothing", async () => {
  const world = await openForum({ settings: { ...ticking, replies: { hold: "for-approval" } } });
  const { discord, forums, team, player } = world;
  const ask = () => discord.post(player, forums.questions, docking.title, docking.body);
  const waiting = () => world.cards(/waits for approval/);

  const threads = [];
  for (let n = 0; n < 4; n++) {
    threads.push(ask());
    await world.digested(threads[n]);
  }
  await world.until(() => waiting().length === 3);
  expect(world.publicMessages()).toEqual([]);
  const [first, second] = waiting();
  await world.press(team[0], first, "Drop");
  await world.press(team[1], second, "Send");
  await world.hears(threads[1], /Get within/);
  expect((await discord.click(team[0], first, "Send", { version: 0 }).reply).text).toContain("dealt with already");
  await world.until(() => waiting().some(({ text }) => text.includes(threads[3].id)));
  expect(world.publicMessages()).toHaveLength(1);

  await world.reconfigure({ replies: { hold: "until-run" } });
  threads.push(ask());
  await world.digested(threads[4]);
  expect(world.publicMessages()).toHaveLength(1);
  await world.run();
  expect(threads.map((thread) => world.said(thread).length)).toEqual([0, 1, 1, 1, 1]);

  await world.card(/4 answered/);
  const channel = discord.ids.botChannel;
  discord.setPermissions({ who: "everyone", channel, allow: ["ViewChannel"] });
  const shown = () => world.privateMessages().flatMap(({ versions }) => versions.map(({ text }) => text));
  discord.post(player, forums.questions, leak.title, leak.body);
  await world.bot?.prints("I will not post in");
  const before = shown();
  await world.digested(discord.threads(forums.questions).at(-1));
  await world.bot?.prints("could not show replies", 2);
  expect(shown()).toEqual(before);
  expect(before.join()).not.toContain("beacon");
  discord.setPermissions({ who: "everyone", channel, deny: ["ViewChannel"] });
  await world.card(/I blocked my own reply/);
  expect(discord.botMessages(discord.ids.devTeam)).toEqual([]);
});

test("rule 12: at the day's budget a question waits, the team is told once, and a higher limit lets it through", async () => {
  const world = await openForum({ settings: { limits: { dayDollars: 0.01 } } });
  const { discord, forums } = world;
  const threads = [1, 2].map(() => discord.post(world.newPlayer(), forums.questions, docking.title, docking.body));
  await world.card(/1 thing needs you.*🔴 Today's budget is used up/s);
  await world.run();
  expect([world.cards(/raise `limits.dayDollars`/).length, world.model.requests]).toEqual([1, []]);

  await world.reconfigure({ limits: { dayDollars: 5 } });
  for (const thread of threads) await world.hears(thread, /Get within 5 km/);
  await world.card(/Nothing needs you.*2 answered/s);
});
