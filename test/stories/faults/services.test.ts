import { describe, expect, test } from "vitest";
import { scriptedModel } from "../../../demo/script/model.ts";
import { docking, mystery, nearby, refuelling, shields, wrecks } from "../../../demo/script/reports.ts";
import { drivers } from "../../support/stores.ts";
import { openWorld } from "../../support/world.ts";

describe.each(drivers)("on the %s store", (store) => {
  test("Discord loses, repeats, refuses and deletes things, and each player still hears exactly once", async () => {
    const world = await openWorld({ store });
    const { discord, player, forums } = world;
    const post = (forum, { title, body }, more = {}) => discord.post(player, forum, title, body, more);

    // Events come backwards and twice, and the reply meets a 429 and then a 502 after it was stored.
    const held = discord.holdEvents();
    const repeated = post(forums.bugs, shields.report);
    const retracted = discord.say(player, repeated, "Never mind my address, 12 Canary Lane.");
    discord.delete(retracted);
    const sending = { method: "POST", path: new RegExp(`${repeated.id}/messages`) };
    const slowDown = {
      status: 429,
      headers: { "retry-after": "0.1" },
      body: { message: "Slow down", retry_after: 0.1, global: false },
    };
    discord.faults.add({ ...sending, when: "before", respond: slowDown });
    discord.faults.add({ ...sending, when: "after", times: 4, respond: { status: 502 } });
    held.release({ reversed: true, twice: true });
    await world.until(() => discord.tagNames(repeated).length > 0);
    expect(JSON.stringify(world.model.requests)).not.toContain("Canary Lane");

    // A thread is there for some ticks before its first message is.
    const early = post(forums.bugs, nearby.report, { starterDelayed: true });
    await world.eventually(() => discord.requests.some(({ path }) => path.includes(`${early.id}/messages`)));
    early.sendStarter();
    await world.hears(early, /Thanks/);
    expect(world.calls("guard").at(-1).text).toContain(nearby.report.body);

    // Threads are locked, archived and deleted while the model is thinking.
    const thinking = world.stall("triage");
    const [locked, archived, deleted] = [docking, mystery, wrecks.report].map((written) =>
      post(forums.questions, written),
    );
    await world.eventually(() => world.calls("triage").length === 5);
    discord.lock(locked);
    discord.archive(archived);
    discord.deleteThread(deleted);
    thinking.release();
    await world.hears(archived, /Happy exploring/);

    // The session is lost, with a post, an edit and the dashboard's deletion in the gap.
    const board = await world.card(/📚/);
    discord.dropSession({ resumable: false });
    const inTheGap = post(forums.bugs, refuelling.report);
    discord.edit(early.starter, "It is only when we fly abreast.");
    discord.delete(board);
    await world.hears(inTheGap, /Thanks/);
    await world.card(/Refuelling charges twice.*📚/s);

    // Permissions go and come back. Discord then lists no messages, which must not read as "all deleted".
    discord.setPermissions({ channel: forums.bugs, deny: ["ReadMessageHistory"] });
    expect((await world.run()).text).toMatch(/Nothing new.*B-1 waits: I cannot read/s);
    await world.card(/^🔴 I cannot read <#\d+>\. Give me/);
    discord.setPermissions({ channel: forums.bugs, allow: ["ReadMessageHistory"] });
    expect((await world.run()).text).toContain("2 draft PRs (B-1, B-2)");
    const briefs = world
      .calls("write")
      .map(({ text }) => text)
      .join();
    expect(briefs).toContain(shields.report.body);
    expect(briefs).toContain("fly abreast");

    expect([repeated, early, locked, archived, inTheGap].map((thread) => world.said(thread).length)).toEqual([
      2, 2, 0, 1, 1,
    ]);
    expect(world.privateMessages().filter(({ text, deleted }) => !deleted && text.includes("📚"))).toHaveLength(1);
  });

  test("GitHub and the model falter in every way, and the fix still ends in one draft with no failed attempt", async () => {
    const world = await openWorld({ store, start: false });
    const { discord, github, roles, options } = world;
    const app = await github.app();
    options.settings.github = { appId: app.appId };
    Object.assign(options.env, { GITHUB_TOKEN: undefined, GITHUB_APP_KEY: app.key });
    await world.start();
    const failing = (role, ...faults) => {
      roles[role] = (request) => (faults.length > 0 ? { fault: faults.shift() } : scriptedModel(request));
    };

    failing("guard", "refusal", "bad-schema", "bad-schema", "max-tokens");
    failing("triage", "broken-stream", "overloaded");
    const post = await world.report(shields.report);
    expect(world.privateMessages().filter(({ text }) => text.includes("Quarantined"))).toEqual([]);

    // A long outage in mid-run is announced once. Then the account reaches its spend limit.
    failing("diagnose", ...Array(14).fill("overloaded"));
    roles.write = () => ({ fault: "spend-limit" });
    const summary = world.run();
    const limit = await world.card(/at its spend limit, so I paused/);
    expect(limit.pinged).toEqual(world.team.map(({ id }) => id));
    await world.card(/Paused by the model's spend limit/);
    expect(world.privateMessages().filter(({ text }) => text.includes("Work waits, and nothing is lost"))).toHaveLength(
      1,
    );

    failing("write", "max-tokens", "broken-stream");
    const reviewing = world.stall("adversary");
    await world.command("resume");
    await reviewing.reached;
    const moved = await github.commit({ "docs/news.md": "# News\n" });
    github.expireAppTokens();
    const secondary = {
      status: 403,
      headers: { "retry-after": "1" },
      body: { message: "You have exceeded a secondary rate limit." },
    };
    github.faults.add({ method: "POST", path: /\/pulls$/, when: "before", respond: secondary });
    github.faults.add({ method: "POST", path: /\/pulls$/, when: "after", respond: { status: 502 } });
    reviewing.release();

    expect((await summary).text).toMatch(/^🟢 \*\*Run finished\.\*\* 1 draft PR \(B-1\)\. Spent/);
    const pulls = await github.pulls();
    expect(pulls).toMatchObject([{ draft: true, labels: ["claude-fix"] }]);
    expect(pulls[0].body).toContain(`**Base commit:** ${moved}`);
    expect(world.said(post)).toHaveLength(2);
    expect(discord.tagNames(post)).toEqual(["In review"]);
  });
});
