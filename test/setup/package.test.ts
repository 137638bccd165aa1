import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { shields } from "../../demo/script/reports.ts";
import { packagePath } from "../../src/platform/package-path.ts";
import { scratchDir } from "../support/stores.ts";
import { openWorld } from "../support/world.ts";
import { begin, marked, run } from "./commands.ts";

/** Packs the build and installs it elsewhere. Its dependencies, less the development ones, are copied there first to save time. */
async function install() {
  const home = await scratchDir();
  const packed = await execa("npm", ["pack", "--ignore-scripts", "--silent", "--pack-destination", home], {
    cwd: packagePath(),
  });
  const { packages } = JSON.parse(readFileSync(packagePath("package-lock.json"), "utf8"));
  const locked = Object.entries<{ dev?: boolean }>(packages).filter(([path, { dev }]) => path && !dev);
  const lockfile = { lockfileVersion: 3, packages: { "": {}, ...Object.fromEntries(locked) } };
  writeFileSync(join(home, "package.json"), "{}");
  writeFileSync(join(home, "package-lock.json"), JSON.stringify(lockfile));
  const folders = locked.map(([path]) => path).filter((path) => existsSync(packagePath(path)));
  const outermost = folders.filter((path) => path.lastIndexOf("node_modules/") === 0);
  await execa("cp", ["-a", "--reflink=auto", "--parents", ...outermost, home], { cwd: packagePath() });
  const flags = ["--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", home];
  await execa("npm", ["install", ...flags, `./${packed.stdout.split("\n").at(-1)}`], { cwd: home });
  return home;
}

test("the installed package goes from an empty folder through init, doctor and start to a draft PR", async () => {
  const home = await install();
  const cli = join(home, "node_modules/.bin/bugbot");
  const world = await openWorld({ start: false, env: { DATABASE_URL: undefined } });
  const { discord, github, model, options } = world;
  const { dir } = options;

  const urls = ["--discord-url", discord.settings.apiUrl, "--github-url", github.url, "--model-url", model.url];
  const answers = ["--repo", `https://github.com/${github.repo}.git`, "--team", "sample_dev_a,sample_dev_b"];
  const init = await run(["init", ...urls, ...answers], dir, { ...world.env, ANTHROPIC_BASE_URL: undefined }, cli);
  expect(init.code, init.text).toBe(0);
  writeFileSync(join(dir, "bugbot.yaml"), "health: { port: 0 }\nschedule: 2s\n", { flag: "a" });

  // From here on, the folder holds all that the commands need.
  const doctor = await run(["doctor"], dir, {}, cli);
  expect(doctor.code, doctor.text).toBe(0);
  expect(marked(doctor.lines, "ok").Baseline).toContain("npm test");

  world.bot = begin(["start"], dir, {}, cli);
  await world.bot.prints("caught up with Discord and GitHub");
  const post = await world.report(shields.report);
  // Nobody types /bugbot run, so only bree's job can have started this.
  await world.until(() => world.said(post).some((text) => /with the team for review/.test(text)), 300_000);
  expect(await github.pulls()).toMatchObject([{ draft: true, branch: `fix/dc-${post.id}` }]);

  const beside = await run(["doctor"], dir, {}, cli);
  expect(beside.code, beside.text).toBe(0);
  expect(marked(beside.lines, "ok")).toMatchObject({
    Database: expect.stringMatching(/^Embedded/),
    Labels: expect.any(String),
  });
  await world.bot.stop();
  expect(await world.bot.exited).toBe(0);

  const shipped = ["cases", "demo/page/index.html", "demo/game/package.json", "deploy/bugbot.service", "docs/setup.md"];
  expect(shipped.filter((path) => !existsSync(join(home, "node_modules/bugbot", path)))).toEqual([]);
}, 900_000);
