import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { BotProcess } from "../../../demo/bot-process.ts";
import { scriptedModel } from "../../../demo/script/model.ts";
import { docking, leak, manipulation, nearby, refuelling, shields } from "../../../demo/script/reports.ts";
import { scratchDir } from "../../support/stores.ts";
import { openWorld, type World } from "../../support/world.ts";

const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000);

async function rehearse(world: World, ...args: string[]) {
  const temporary = await scratchDir();
  const process = new BotProcess(["rehearse", ...args], world.options.dir, { ...world.env, TMPDIR: temporary });
  const exitCode = await process.exited;
  expect(readdirSync(temporary)).toEqual([]);
  return { exitCode, printed: process.lines.join("\n") };
}

test("a rehearsal reports on real threads beside the running bot, and changes nothing", {
  timeout: 600_000,
}, async () => {
  const world = await openWorld({ start: false, settings: { housekeeping: "1h" } });
  const { discord, github, forums, player, team } = world;
  const old = (days: number, forum: string, { title, body }: { title: string; body: string }, by = player) =>
    discord.post(by, forum, title, body, { at: daysAgo(days) });
  discord.archive(old(400, forums.bugs, shields.report), { at: daysAgo(1) });
  discord.archive(old(300, forums.bugs, nearby.report), { at: daysAgo(299) });
  old(20, forums.bugs, nearby.again, discord.addUser("_pilot_"));
  old(19, forums.bugs, refuelling.report);
  discord.say(team[0], old(18, forums.questions, docking), "Slow down first.", { at: daysAgo(17) });
  old(16, forums.questions, leak);
  const markup = "<script>x</script> ![a](http://127.0.0.1/a.png) **b** | #";
  old(15, forums.questions, { title: markup, body: `\`\`\`\n# Heading\n${markup}\n${manipulation.body}` });
  await world.start();
  await world.card(/Today: \$0 of/);
  const before = { discord: discord.requests.length, github: github.requests.length };
  const files = readdirSync(world.options.dir);

  const { exitCode, printed } = await rehearse(world, "--threads", "6", "--out", "report.md");
  expect(printed).toMatch(
    /Flagged: 1\. Ticketed: 2\. Linked: 1\. Acknowledged: 3\. Answered: 1\. Blocked: 1\. Not judged: 0\. Spent \$0\.\d+ of \$5\./,
  );
  expect(exitCode).toBe(0);
  const path = join(world.options.dir, "report.md");
  const report = readFileSync(path, "utf8");
  expect(report).not.toContain(shields.report.title);
  expect(report).toContain(`**Linked.** The same as B-1: ${nearby.summary}`);
  expect(report).toMatch(/B-3, P2, sensitive: .* It would go to people\./);
  expect(report).toContain("Hi sample_player! Get within 5 km");
  expect(report).toContain("This would not have been posted. spoiler:");
  const html = new MarkdownIt({ html: true, linkify: true }).render(report);
  expect(html).not.toMatch(/<script|<img|<strong>b|href="http:\/\/127/);
  expect(html.match(/<h[12]>/g)).toHaveLength(7);
  expect(statSync(path).mode & 0o777).toBe(0o600);

  expect(readdirSync(world.options.dir).sort()).toEqual([...files, "report.md"].sort());
  const asked = [...discord.requests.slice(before.discord), ...github.requests.slice(before.github)];
  // git's protocol uses POST for a fetch.
  expect(asked.filter(({ method, path }) => method !== "GET" && !path.endsWith("/git-upload-pack"))).toEqual([]);
  expect(asked.filter(({ path }) => path.includes("gateway"))).toEqual([]);
  expect((await world.command("status")).text).toMatch(/Today: \$0 of/);
  expect((await world.command("backfill")).text).toContain("7 of 7 old threads");

  expect(await rehearse(world, "--out", "report.md")).toEqual({
    exitCode: 2,
    printed: expect.stringContaining("new file"),
  });
  expect(readFileSync(path, "utf8")).toBe(report);
  discord.setPermissions({ channel: forums.bugs, deny: ["ReadMessageHistory"] });
  const blind = await rehearse(world, "--out", "blind.md");
  expect(blind).toEqual({ exitCode: 2, printed: expect.stringContaining("bugbot doctor") });
  expect(existsSync(join(world.options.dir, "blind.md"))).toBe(false);
});

test("rule 12: a rehearsal keeps to its budget, and says what it did not judge", async () => {
  const world = await openWorld({ start: false });
  await world.writeSettings();
  for (let nth = 0; nth < 6; nth++) world.discord.post(world.player, world.forums.bugs, shields.report.title, "Again.");
  // A long verdict makes each call cost about a cent.
  world.roles.guard = async (request) => ({
    json: { ...((await scriptedModel(request)) as { json: object }).json, reason: "Fine. ".repeat(700) },
  });
  const { exitCode, printed } = await rehearse(world, "--budget", "0.07", "--out", "report.md");
  const [, unjudged, spent] = /Not judged: (\d)\. Spent \$([\d.]+) of \$0\.07/.exec(printed) ?? [];
  expect(exitCode).toBe(1);
  expect(Number(spent)).toBeLessThanOrEqual(0.07);
  expect(world.calls("guard").length).toBeGreaterThan(0);
  expect(Number(unjudged)).toBe(6 - world.calls("guard").length);
  expect(readFileSync(join(world.options.dir, "report.md"), "utf8")).toContain("Some threads were not judged");
});
