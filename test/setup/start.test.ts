import { expect, test } from "vitest";
import { shields } from "../../demo/script/reports.ts";
import { freePort } from "../support/postgres-server.ts";
import { openWorld } from "../support/world.ts";
import { begin, brokenSandboxPath, run } from "./commands.ts";

test("rules 18 and 20: start refuses an unsafe set-up without a login, and slows a loop of restarts", async () => {
  const world = await openWorld({ start: false });
  const { discord, options, env } = world;
  const { botChannel } = discord.ids;
  await world.writeSettings();

  const unsandboxed = await run(["start"], options.dir, { ...env, PATH: await brokenSandboxPath() });
  expect(unsandboxed).toMatchObject({ code: 2, text: expect.stringContaining("Sandbox: The sandbox cannot start") });

  discord.setPermissions({ who: "everyone", channel: botChannel, allow: ["ViewChannel"] });
  expect(await run(["start"], options.dir, env)).toMatchObject({
    code: 2,
    text: expect.stringContaining("Everyone can see #bug-bot"),
  });
  discord.setPermissions({ who: "everyone", channel: botChannel, deny: ["ViewChannel"] });

  discord.setPermissions({ channel: world.forums.bugs, deny: ["ReadMessageHistory"] });
  const third = await run(["start"], options.dir, env);
  expect(third).toMatchObject({ code: 2, text: expect.stringContaining("lacks Read Message History") });
  expect(third.text).not.toContain("keeps failing");
  discord.setPermissions({ channel: world.forums.bugs, allow: ["ReadMessageHistory"] });

  discord.guild.portal.messageContent = false;
  const fourth = begin(["start"], options.dir, env);
  await fourth.prints("Message Content intent is off");
  await fourth.prints("keeps failing");
  await fourth.stop();
  expect([await fourth.exited, discord.gateway.identifies, discord.botMessages()]).toEqual([2, 0, []]);
  discord.guild.portal.messageContent = true;

  // Mended, it starts at once, even with GitHub down and the model's key refused.
  world.github.faults.add({ path: /./, when: "before", times: Infinity, respond: { status: 503 } });
  const mended = begin(["start"], options.dir, { ...env, ANTHROPIC_API_KEY: "refused-key" });
  await mended.prints("bugbot is running");
  await mended.prints('"check":"GitHub"');
  await mended.prints('"check":"Models"');
  await mended.stop();
  expect(await mended.exited).toBe(0);
  expect(new Set(world.model.rejected.splice(0))).toEqual(new Set(["invalid API key"]));
}, 600_000);

test("start keeps clear of Discord's login quota, and a signal ends any wait cleanly", async () => {
  const world = await openWorld({ start: false });
  const { discord, options, env } = world;
  await world.writeSettings();

  discord.gateway.identifies = 990;
  const waiting = begin(["start"], options.dir, env);
  await waiting.prints("few Discord logins are left");
  await waiting.stop("SIGINT");
  expect([await waiting.exited, discord.gateway.identifies]).toEqual([0, 990]);

  discord.gateway.identifies = 0;
  const held = discord.faults.add({ method: "PUT", path: /commands/, when: "before", respond: "hold" });
  const starting = begin(["start"], options.dir, env);
  await held.hit;
  await starting.stop();
  held.release({ discard: true });
  expect(await starting.exited).toBe(0);
  expect(starting.lines.join()).not.toContain("bugbot is running");
});

test("a standby on PostgreSQL takes over the work and the health port, with an App on an Enterprise URL", async () => {
  const port = await freePort();
  const world = await openWorld({ start: false });
  const { discord, github, options } = world;
  const { appId, key } = await github.app();
  options.settings = { ...options.settings, health: { port }, github: { appId, apiUrl: `${github.url}/api/v3` } };
  options.env = { ...options.env, GITHUB_TOKEN: undefined, GITHUB_APP_KEY: key };
  const get = async (path: string) => {
    const response = await fetch(`http://127.0.0.1:${port}${path}`);
    return { status: response.status, text: await response.text() };
  };

  const leader = await world.start();
  await leader.prints("could merge into main");
  await world.eventually(() => github.site.labels.length === 4);
  const [standby, spare] = [1, 2].map(() => begin(["start"], options.dir, world.env)) as [typeof leader, typeof leader];
  await standby.prints("waiting as its standby");
  await spare.prints("waiting as its standby");
  await spare.stop();
  expect([await spare.exited, discord.gateway.identifies]).toEqual([0, 1]);
  const post = await world.report(shields.report);

  await leader.stop("SIGKILL");
  world.bot = standby;
  await standby.prints("caught up with Discord and GitHub");
  await standby.prints("bugbot is running");
  await standby.prints("serving health");
  await world.command("run");
  await world.until(() => world.said(post).some((text) => /with the team for review/.test(text)), 300_000);
  expect(await github.pulls()).toMatchObject([{ draft: true, author: "bugbot-app[bot]" }]);
  expect(world.said(post)).toHaveLength(2);
  expect(github.requests.filter(({ path }) => !/^\/api\/v3\/|^\/studio\/game\.git\//.test(path))).toEqual([]);

  expect(await get("/health")).toEqual({ status: 200, text: '{"state":"running","discord":true,"database":true}' });
  const { text } = await get("/metrics");
  expect(text).toContain('\nbugbot_tickets{status="in-review"} 1\n');
  expect(Number(/^bugbot_spent_today_dollars (.+)$/m.exec(text)?.[1])).toBeGreaterThan(0);
  expect((await get("/other")).status).toBe(404);

  discord.gateway.close();
  await world.eventually(async () => (await get("/health")).status === 503);
  expect((await get("/health")).text).toContain('"discord":false');
  await standby.stop();
  expect(await standby.exited).toBe(0);
  // The stand-in counts each attempt to dial its closed gateway as a bad request.
  expect(discord.rejected.splice(0).filter((line) => !line.startsWith("GET /?v=10"))).toEqual([]);
}, 600_000);
