import { writeFileSync } from "node:fs";
import { join } from "node:path";
import postgres from "postgres";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { BotProcess } from "../../../demo/bot-process.ts";
import { diagnoser, writer } from "../../../demo/script/agents.ts";
import { newPosts } from "../../../demo/script/model.ts";
import { scratchDir } from "../../support/stores.ts";
import { openWorld } from "../../support/world.ts";

const doorIn = (text: string) => /Door (\d+) sticks/.exec(text)?.[1];

test("rule 12: two runners, one of them killed half-way, leave 20 PRs for 20 reports and keep to one budget", {
  timeout: 900_000,
}, async () => {
  const seed = await scratchDir();
  writeFileSync(join(seed, "check.sh"), 'for file in test/*.sh; do [ ! -f "$file" ] || sh "$file" || exit 1; done\n');
  const project = { test: "sh check.sh" };
  const limits = { openDrafts: 25, authorPostsPerHour: 50, dayDollars: 20 };
  const world = await openWorld({ seed, settings: { workers: 0, project, limits, housekeeping: "1h" } });
  const { discord, github, roles, team } = world;
  roles.triage = (request) => {
    const summary = `Door ${doorIn(newPosts(request))} sticks`;
    const item = { kind: "bug", ticket: null, summary, impact: "", area: "doors", severity: "P3", sensitive: false };
    return { json: { items: [item], question: null } };
  };
  roles.diagnose = diagnoser();
  roles.write = (request) => {
    const door = doorIn(request.text);
    return writer({
      test: { path: `test/door-${door}.sh`, content: `grep -qs open door-${door}\n` },
      newFiles: [{ path: `door-${door}`, content: "open\n" }],
    })(request);
  };
  const report = (door: number) => world.report({ title: `Door ${door} sticks`, body: "It will not open." });
  const posts = await Promise.all(Array.from({ length: 20 }, (_, door) => report(door)));

  const startRunner = async () => {
    const dir = await scratchDir();
    writeFileSync(join(dir, "bugbot.yaml"), stringify({ github: github.settings, project }));
    const env = { ...world.env, DISCORD_TOKEN: undefined, GITHUB_TOKEN: github.readOnlyToken };
    const runner = new BotProcess(["worker", "--workers", "1"], dir, env);
    onTestFinished(() => runner.stop());
    await runner.prints("runner ready");
    return runner;
  };
  const runners = await Promise.all([startRunner(), startRunner()]);
  const jobsOf = (runner: BotProcess, message: string): string[] =>
    runner.lines.filter((line) => line.includes(`"${message}"`)).map((line) => JSON.parse(line).job);

  // The runner is killed while the model is writing the tenth fix, so it is sure to hold a job.
  const tenth = world.stall("write", (request) => world.calls("write")[9] === request);
  await world.command("run");
  await tenth.reached;
  const door = doorIn(world.calls("write")[9].text);
  const sql = postgres(world.env.DATABASE_URL as string, { max: 1 });
  onTestFinished(() => sql.end());
  const [{ id: lost }] =
    await sql`select id from jobs where state = 'running' and "order"::text like ${`%Door ${door} sticks%`}`;
  const victim = await world.eventually(() => runners.find((each) => jobsOf(each, "job started").includes(lost)));
  const survivor = runners.find((each) => each !== victim) as BotProcess;
  await victim.stop("SIGKILL");
  tenth.release();

  const summary = await world.until(() => world.privateMessages().find(({ text }) => /\*\*Run /.test(text)), 800_000);
  expect(summary.text).toMatch(/Run finished.* 20 draft PRs/);
  const pulls = await github.pulls();
  expect(pulls.map(({ branch }) => branch).sort()).toEqual(posts.map(({ id }) => `fix/dc-${id}`).sort());
  expect(pulls.every(({ draft }) => draft)).toBe(true);
  expect(jobsOf(survivor, "job finished")).toContain(lost);
  expect(world.calls("write")).toHaveLength(21);
  expect(jobsOf(world.bot as BotProcess, "job started")).toEqual([]);

  // The runner's own file allows $50 a day. Ten cents are left of the bot's $20, and a turn could cost more.
  await report(20);
  await sql`insert into spend (role, usd, settled) select 'write', 19.9 - sum(usd), true from spend`;
  await discord.command(team[0], "bugbot run").reply;
  await world.card(/Run ended at its budget/);
  expect(world.calls("diagnose")).toHaveLength(20);
});
