import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import postgres from "postgres";
import { expect, onTestFinished, test } from "vitest";
import { shields } from "../../../demo/script/reports.ts";
import { openWorld } from "../../support/world.ts";

test("rule 27: a scheduled run carries the owner's rules and prompts to every task, and the stats count its PR", {
  timeout: 600_000,
}, async () => {
  const houseRule = "Players are programs that read JSON; there is no UI.";
  const settings = { schedule: "2s", houseRules: [houseRule], promptsDir: "prompts", releases: { shipOn: "release" } };
  const world = await openWorld({ start: false, settings });
  const prompts = join(world.options.dir, "prompts");
  mkdirSync(prompts);
  writeFileSync(join(prompts, "safety.md"), "Never name the staging server.");
  writeFileSync(join(prompts, "write.md"), "\ufeff# Role: write\r\nUse tabs.\r\n");
  await world.start();
  expect((await world.command("stats")).text).toContain("PRs: 0 opened");
  const sql = postgres(world.env.DATABASE_URL as string, { max: 1 });
  onTestFinished(() => sql.end());
  // Nobody is told of a scheduled run that found nothing to do.
  await world.eventually(async () => (await sql`select from runs where "endedAt" is not null`).length > 0);
  expect(world.privateMessages().filter(({ text }) => text.includes("Run finished"))).toEqual([]);

  const writing = world.stall("write");
  const post = await world.report(shields.report);
  await writing.reached;
  // Chimes that fall during a run join it.
  const open = () => sql`select now() - "startedAt" > interval '5 seconds' as old from runs where "endedAt" is null`;
  await world.eventually(async () => (await open()).some(({ old }) => old));
  expect(await open()).toHaveLength(1);
  writing.release();
  await world.hears(post, /with the team for review/);

  const roles = new Set(world.model.requests.map(({ role }) => role));
  expect([...roles]).toEqual(expect.arrayContaining(["guard", "triage", "diagnose", "write", "ponytail", "adversary"]));
  const safety = world.calls("guard")[0].system.split("\n\nNever name the staging server.")[0];
  expect(safety.length).toBeGreaterThan(500);
  for (const { system } of world.model.requests) {
    expect(system.startsWith(`${safety}\n\nNever name the staging server.`)).toBe(true);
    expect(system).toContain(houseRule);
  }
  expect(world.calls("write").map(({ system }) => system.includes("Use tabs."))).toEqual([true]);

  const [pull] = await world.github.pulls();
  await world.github.merge(pull.number, "squash");
  await world.github.tag("v0.9.0");
  await world.github.release("v1.0.0");
  await world.hears(post, /v1\.0\.0/);
  // As retention does in the end.
  await sql`delete from jobs`;
  const stats = await world.command("stats", { weeks: 4 });
  expect(stats.text).toMatch(/1 opened, 1 merged.*100%.*1 fix, 0 features.*Median size: \d+ changed lines? outside/s);
  expect(stats.text).toMatch(/To release: (under a|\d+) minute.*Cost per merged fix: \$0\.\d/s);
  expect(stats.attachments.map(({ name, data }) => [name, data.toString("latin1", 1, 4)])).toEqual([
    ["weekly.png", "PNG"],
  ]);
});
