import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { botPermissions } from "../../demo/stand-ins/github/index.ts";
import { startModel } from "../../demo/stand-ins/model/index.ts";
import type { BotConfig } from "../../src/bot/assemble.ts";
import { parseSettings } from "../../src/config/load.ts";
import { examine } from "../../src/doctor/examine.ts";
import { type Finding, failed } from "../../src/doctor/finding.ts";
import { postgresUrl } from "../support/stores.ts";
import { openWorld, type World } from "../support/world.ts";
import { brokenSandboxPath, marked, run } from "./commands.ts";

async function doctor(world: World) {
  await world.writeSettings();
  const { code, lines } = await run(["doctor"], world.options.dir, world.env);
  return { code, failures: marked(lines, "FAIL"), warnings: marked(lines, "warn") };
}

const says = (words: RegExp | string) => expect.stringMatching(words);

test("doctor names each of twelve broken set-ups, and nothing else", async () => {
  const world = await openWorld({ start: false, settings: { project: { test: "true" } } });
  const { discord, github, options } = world;
  const sound = options.settings;
  const gone = await startModel(() => ({ text: "" }));
  await gone.close();
  // In this process, because most of the command's time goes to loading its libraries.
  const names = async (name: string, words: RegExp, change: { env?: object; settings?: object } = {}) => {
    options.settings = { ...sound, ...change.settings };
    await world.writeSettings();
    const file = join(options.dir, "bugbot.yaml");
    const settings = parseSettings(readFileSync(file, "utf8"), file) as BotConfig["settings"];
    const failures: Finding[] = [];
    for await (const finding of examine({ file, settings, secrets: { ...world.env, ...change.env } })) {
      if (failed(finding)) failures.push(finding);
    }
    expect(failures).toMatchObject([{ name, text: says(words) }]);
  };

  await names("GitHub", /GITHUB_TOKEN is wrong, expired or revoked/, { env: { GITHUB_TOKEN: "revoked" } });
  await names("Discord", /refused DISCORD_TOKEN.*Reset Token/, { env: { DISCORD_TOKEN: "stale" } });

  discord.guild.portal.messageContent = false;
  await names("Intents", /Message Content intent is off\. Turn it on at/);
  discord.guild.portal.messageContent = true;

  discord.setPermissions({ channel: world.forums.bugs, deny: ["ReadMessageHistory"] });
  await names("Forum for bugs", /lacks Read Message History in #bug-reports\. Allow/);
  discord.setPermissions({ channel: world.forums.bugs, allow: ["ReadMessageHistory"] });

  await names("Private channel", /Everyone can see #general\. Deny View Channel/, {
    settings: { discord: { botChannel: discord.ids.general } },
  });
  await names("Pushing", /cannot push to studio\/game.*Contents: write/, {
    env: { GITHUB_TOKEN: github.addToken({ permissions: { ...botPermissions, contents: "read" } }) },
  });
  await names("Models", /^claude-nonesuch: Cannot look it up/, { settings: { models: { guard: "claude-nonesuch" } } });
  await names("Models", /Cannot reach http:.*ANTHROPIC_BASE_URL/, { env: { ANTHROPIC_BASE_URL: gone.url } });
  await names("Database", /"nonesuch" does not exist.*Check DATABASE_URL/, {
    env: { DATABASE_URL: (await postgresUrl()).replace(/\w+$/, "nonesuch") },
  });
  await names("Production", /"nonesuch" does not exist.*Check PRODUCTION_DATABASE_URL/, {
    settings: { production: { queries: { ship: { about: "A ship.", sql: "select 1" } } } },
    env: { PRODUCTION_DATABASE_URL: (await postgresUrl()).replace(/\w+$/, "nonesuch") },
  });
  vi.stubEnv("PATH", await brokenSandboxPath());
  await names("Sandbox", /sandbox cannot start.*Install bubblewrap/).finally(() => vi.unstubAllEnvs());
  await names("Baseline", /`echo 2 failing; exit 3` ended with code 3.*last words: 2 failing/, {
    settings: { project: { test: "echo 2 failing; exit 3" } },
  });

  expect(discord.gateway.identifies).toBe(0);
  expect([...discord.requests, ...github.requests].filter(({ method }) => /^(PUT|PATCH|DELETE)/.test(method))).toEqual(
    [],
  );
  expect([discord.botMessages(), github.site.labels, world.model.requests]).toEqual([[], [], []]);
  expect(world.model.rejected.splice(0)).toEqual([says(/claude-nonesuch/)]);
}, 400_000);

test("doctor reports several faults at once, and warns of what the bot can live with", async () => {
  const world = await openWorld({
    start: false,
    env: { DATABASE_URL: undefined },
    settings: {
      dataDir: "fresh",
      project: { test: "true" },
      autopilot: { url: "http://127.0.0.1:1", browser: "no-such-browser" },
    },
  });
  const { discord, github, team } = world;
  discord.leave(team[1]);
  discord.channel(world.forums.features).availableTags.pop();
  discord.setPermissions({ channel: discord.ids.botChannel, deny: ["AttachFiles"] });
  discord.setPermissions({ channel: discord.ids.devTeam, deny: ["ViewChannel"] });
  await github.commit({
    ".github/workflows/ci.yml": `on: push\njobs:\n  deploy:\n    runs-on: ubuntu-latest\n    steps: [{ run: "ship $\{{ secrets.KEY }}" }]`,
  });

  const { code, failures, warnings } = await doctor(world);
  expect(code).toBe(1);
  expect(failures).toEqual({
    "Private channel": says(/lacks Attach Files in #bug-bot/),
    "Team channel": says(/gone or hidden/),
    Team: says(`Not a person in this server: ${team[1].id}\\.`),
    Browser: says(/no browser at "no-such-browser"/),
  });
  expect(warnings).toEqual({
    "Forum tags": says(/^#feature-requests lacks Closed\./),
    Merging: says(/could merge into main\. Add a ruleset/),
    Labels: says(/claude-fix/),
    "CI secrets": says(/job "deploy" uses secrets.*github\.fork/),
  });
  expect(existsSync(join(world.options.dir, "fresh/db"))).toBe(false);

  world.options.settings = { wrokers: 2 };
  const misspelt = await doctor(world);
  expect(misspelt).toMatchObject({ code: 1, failures: { Settings: says(/yaml:\d+: unknown setting "wrokers"/) } });
});
