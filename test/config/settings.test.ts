import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { parseDuration } from "../../src/config/duration.ts";
import { parseSettings } from "../../src/config/load.ts";
import { packagePath } from "../../src/platform/package-path.ts";
import { scratchDir } from "../support/stores.ts";

const parse = (yaml: string) => parseSettings(yaml, "/b.yaml");
const [guild, bugs, bot] = ["1290000000000000001", "1290000000000000002", "1290000000000000003"];
const discord = (more: string) => `discord:\n  guild: ${guild}\n  forums:\n    bugs: ${bugs}\n  ${more}`;

test.each([
  ["github: {repo: a/b, branch: 1.10}", { github: { branch: "1.10" } }],
  ["github: {repo: a/b, branch: 0x1F}", { github: { branch: "0x1F" } }],
  ["spoilers: {terms: [007, 0o17, 1e3, True, .inf]}", { spoilers: { terms: ["007", "0o17", "1e3", "True", ".inf"] } }],
  ["github: {repo: 'https://github.com/a/b.js/tree/main?x=1'}", { github: { repo: "a/b.js" } }],
  ["github: {repo: 'git@github.com:a/b.git'}", { github: { repo: "a/b" } }],
  ["github: {repo: a/b, apiUrl: 'https://git.example/api/v3/'}", { github: { apiUrl: "https://git.example/api/v3" } }],
  [`team: {members: [${guild}, "${bugs}", <@${bot}>]}`, { team: { members: [guild, bugs, bot], quorum: 2 } }],
  [`team: {members: ${guild}}`, { team: { members: [guild], quorum: 1 } }],
  [
    "limits: {dayDollars: $12.50, fixLines: '90', runDollars: }",
    { limits: { dayDollars: 12.5, fixLines: 90, runDollars: 25 } },
  ],
  ["releases: {prereleases: Yes, shipOn: Merge}", { releases: { prereleases: true, shipOn: "merge" } }],
  ["project: {test: x, testFiles: '{a, b}/**'}", { project: { testFiles: ["{a, b}/**"] } }],
  ["houseRules: Be brief, and kind.", { houseRules: ["Be brief, and kind."] }],
  [
    "prices: {a: &p {input: 1, output: 2, cacheRead: 0}, b: {<<: *p, input: 3}}",
    { prices: { b: { input: 3, output: 2 } } },
  ],
  ["project:\n\u00a0\u00a0test:\u00a0npm\u00a0test", { project: { test: "npm test" } }],
  ["schedule: 0 9 * * MON-FRI", { schedule: "0 9 * * MON-FRI" }],
])("reads %s", (yaml, expected) => expect(parse(yaml)).toMatchObject(expected));

test("rule 12: there is no schedule unless the owner writes one", () => {
  for (const yaml of ["", "schedule:", "schedule: off", "schedule: false"])
    expect(parse(yaml).schedule).toBeUndefined();
});

test("durations", () => {
  const written = ["2h", "1h30m", "1H 30 min", "1.5 hours", "2w", "90", "3M", "3 months", "0m", "-1h"];
  expect(written.map(parseDuration)).toEqual([7.2e6, 5.4e6, 5.4e6, 5.4e6, 1.2096e9, ...Array(5).fill(undefined)]);
});

test.each([
  [discord(`botchannel: ${bot}`), ':5: unknown setting "discord.botchannel". Did you mean "botChannel"?'],
  ["\nLimits: {}", ':2: unknown setting "Limits". Did you mean "limits"?'],
  [
    "project:\n  test: x\n  test_timeout: 5",
    ':3: unknown setting "project.test_timeout". Did you mean "testTimeoutSeconds"?',
  ],
  ["prices: {m: {inptu: 1}}", 'Did you mean "input"?'],
  ["limits:\ndayDollars: 5", ':2: unknown setting "dayDollars". "dayDollars" belongs indented under "limits".'],
  [discord("botChannel: 1.29E+18"), ":5: discord.botChannel: 1.29E+18 is an id that a spreadsheet"],
  [`team:\n  members:\n    - ${bot}\n    - 0x11E7011E7011E701`, ":4: team.members.1: write one Discord id"],
  [discord(`botChannel: ${bugs}`), ":5: discord.botChannel: this channel is also discord.forums.bugs"],
  [
    discord(`botChannel: ${bot}\n  teamChannels: [${bot}]`),
    ":6: discord.teamChannels.0: this channel is also discord.botChannel",
  ],
  ["workers: 0x10", ":1: workers: write a whole number"],
  ["limits:\n  dayDollars: 1,000", ":2: limits.dayDollars: write dollars"],
  ["limits:\n  taskTime: 30d", ":2: limits.taskTime: write at most 24d"],
  ["project:\n  test: x\n  protectedPaths: billing/**, auth/**", ":3: project.protectedPaths: write a list"],
  ["spoilers:\n  terms:\n    Odile\n    beacon, keeper", ":2: spoilers.terms: write a list"],
  ["houseRules:\n  - Note: no UI", ":2: houseRules.0: write one piece of text, in quotes"],
  ["\nschedule: */15 * * * *", "needs quotes"],
  ["knowledge:\n  files: **/*.md", ":2: **/*.md names no YAML anchor"],
  ["\nschedule: 30", ":2: schedule: write off, an interval"],
  ["schedule: 0 0 31 2 *", ":1: schedule:"],
  ["schedule: 0 0 9 * * *", ":1: schedule:"],
  ["workers: 1\nworkers: 2", ":2: Map keys must be unique"],
  [`a: ${"[".repeat(12)}${"]".repeat(12)}`, "limit of 10 levels"],
  [`a: &a [x, x]\nb: &b [${"*a,".repeat(20)}]\nc: [${"*b,".repeat(20)}]`, "aliases may expand 100 times"],
  ["\npromptsDir: absent", ":2: promptsDir: there is no folder to read at /absent"],
])("refuses %j", (yaml, message) => expect(() => parse(yaml)).toThrow(message));

test.each([
  ["gaurd.md", "Be careful.", "no prompt is named gaurd.md. Did you mean guard.md?"],
  ["Safety.md.txt", "Be careful.", "Did you mean safety.md?"],
  ["guard.md", " \n", "guard.md is empty"],
  ["write.md", "{{voice}}", "uses {{voice}}"],
])("refuses a prompt file %s holding %j", async (name, content, message) => {
  const dir = await scratchDir();
  mkdirSync(join(dir, "p"));
  writeFileSync(join(dir, "p", name), content);
  expect(() => parseSettings("promptsDir: p", join(dir, "bugbot.yaml"))).toThrow(message);
});

test("bugbot config reads files as Windows saves them, and prints no secret", async () => {
  const cwd = await scratchDir();
  const config = (yaml: string, env: string) => {
    writeFileSync(join(cwd, "bugbot.yaml"), yaml);
    writeFileSync(join(cwd, ".env"), env);
    return execa(process.execPath, [packagePath("dist/src/cli/main.js"), "config"], {
      cwd,
      extendEnv: false,
      reject: false,
    });
  };
  const windows = (text: string) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
  const env =
    'export DISCORD_TOKEN=dummy-a\n  \nGITHUB_TOKEN = "dummy-b" # mine\n  # note\nANTHROPIC_API_KEY=dummy-c\nPORT=1\n';
  const { stdout } = await config(windows(discord(`botChannel: "${bot}"\n`)), windows(env));
  const hidden = "********";
  expect(JSON.parse(stdout)).toMatchObject({
    discord: { guild, forums: { bugs }, botChannel: bot },
    secrets: { DISCORD_TOKEN: hidden, GITHUB_TOKEN: hidden, ANTHROPIC_API_KEY: hidden, DATABASE_URL: null },
  });
  expect(stdout).not.toContain("dummy");

  const refusal = (text: string) => ({ exitCode: 2, stderr: expect.stringContaining(text) });
  expect(await config("", "DATABSE_URL=dummy")).toMatchObject(refusal("Did you mean DATABASE_URL?"));
  expect(await config("#".repeat(103_000), "")).toMatchObject(refusal("limit of 100 KB"));
});
