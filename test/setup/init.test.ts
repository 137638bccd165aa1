import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { parseSettings } from "../../src/config/load.ts";
import { statusTags } from "../../src/discord/tags.ts";
import { SettingsFile } from "../../src/setup/settings-file.ts";
import { suggestCommands } from "../../src/setup/suggest.ts";
import { scratchDir } from "../support/stores.ts";
import { openWorld } from "../support/world.ts";
import { marked, run } from "./commands.ts";

test("init furnishes a bare server once it may, and running it again keeps the owner's edits", async () => {
  const world = await openWorld({ start: false, env: { DATABASE_URL: undefined } });
  const { discord, github, options, env } = world;
  const { dir } = options;
  const read = (name: string) => readFileSync(join(dir, name), "utf8");
  for (const id of [...Object.values(world.forums), discord.ids.botChannel]) discord.deleteChannel(id);
  await execa("git", ["init", "-q"], { cwd: dir });
  const urls = ["--discord-url", discord.settings.apiUrl, "--github-url", github.url];
  const init = ["init", ...urls, "--create", "--repo", github.repo, "--team", "sample_dev_a", world.team[1].id];

  const tokenless = await run(init, dir, { ...env, DISCORD_TOKEN: undefined });
  expect(tokenless).toMatchObject({ code: 2, text: expect.stringContaining("set DISCORD_TOKEN in the environment") });

  const refused = await run(init, dir, env);
  expect(refused.code).toBe(2);
  expect(refused.text).toMatch(/least permissions:\n\S+permissions=326417632256$/m);
  expect(refused.text).toMatch(/did not let me create #bug-reports.*Manage Channels.*\n\S+permissions=326417632272$/);
  expect(existsSync(join(dir, "bugbot.yaml"))).toBe(false);

  discord.setPermissions({ allow: ["ManageChannels"] });
  const made = await run(init, dir, env);
  expect(made.code, made.text).toBe(0);
  discord.setPermissions({ deny: ["ManageChannels"] });
  const settings = parseSettings(read("bugbot.yaml"), "bugbot.yaml");
  expect(settings).toMatchObject({ team: { members: world.team.map(({ id }) => id) }, project: { test: "npm test" } });
  const tags = Object.values(settings.discord?.forums ?? {}).map((id) =>
    discord.channel(id).availableTags.map(({ name }) => name),
  );
  expect(tags).toEqual([statusTags, statusTags, statusTags]);
  expect(statSync(join(dir, ".env")).mode & 0o777).toBe(0o600);
  expect((await execa("git", ["status", "--short"], { cwd: dir })).stdout).toBe("?? .gitignore\n?? bugbot.yaml");
  for (const secret of [discord.token, github.token, world.model.key]) {
    expect(made.text + read("bugbot.yaml")).not.toContain(secret);
  }

  const edited = `${read("bugbot.yaml").replace("npm test", "npm test   # ours")}\n# Small machine.\nworkers:   1\n`;
  writeFileSync(join(dir, "bugbot.yaml"), edited);
  writeFileSync(join(dir, ".env"), `${read(".env")}# ours\nOTHER=1\n`);
  const before = { secrets: read(".env"), ignored: read(".gitignore"), channels: discord.guild.channels.size };
  expect((await run(init, dir)).text).toContain("needed no change");
  expect(read("bugbot.yaml")).toBe(edited);
  expect({ secrets: read(".env"), ignored: read(".gitignore"), channels: discord.guild.channels.size }).toEqual(before);

  const token = github.addToken({});
  expect((await run(["init", "--test", "true", "--questions", "none"], dir, { GITHUB_TOKEN: token })).code).toBe(0);
  expect(read("bugbot.yaml")).toMatch(/test: "true" # ours\n[\s\S]*# Small machine\.\nworkers: 1\n/);
  expect(read("bugbot.yaml")).not.toContain("questions:");
  expect(read(".env")).toBe(before.secrets.replace(github.token, token));

  github.site.ruleset = { approvals: 1 };
  const { code, lines } = await run(["doctor"], dir);
  const unheard = { "Team channel": expect.stringContaining("Add discord.teamChannels") };
  expect([code, marked(lines, "FAIL"), marked(lines, "warn")]).toEqual([0, {}, unheard]);
}, 400_000);

test("a half-written file with a BOM and CRLF is filled in around what it has", async () => {
  const path = join(await scratchDir(), "bugbot.yaml");
  writeFileSync(path, '\ufeff# Ours.\r\ngithub:\r\nteam:\r\n  members: ["1290000000000000001"] # just me\r\n');
  const file = new SettingsFile(path);
  file.set("team.members", ["1290000000000000001"]);
  file.set("github.repo", "studio/game");
  file.set("project.test", "make: test # all");
  file.save();
  const text = readFileSync(path, "utf8");
  expect(text).toMatch(/^# Ours\.\r\n[\s\S]*# just me\r\n/);
  expect(parseSettings(text, path)).toMatchObject({
    github: { repo: "studio/game" },
    team: { members: ["1290000000000000001"] },
    project: { test: "make: test # all" },
  });
});

const node = JSON.stringify({ scripts: { test: "vitest", typecheck: "tsc" }, devDependencies: { vitest: "4" } });
test.for([
  [["package-lock.json"], node, { setup: "npm ci", checks: ["npm run typecheck"], test: "npm test" }],
  [["pnpm-lock.yaml"], node, { setup: "pnpm install --frozen-lockfile", test: "pnpm test" }],
  [["go.mod", "Makefile"], '{"scripts":{"test":"echo Error: no test specified"}}', { test: "go test ./..." }],
  [["Cargo.toml"], "{ not json", { test: "cargo test --offline" }],
  [["pyproject.toml"], "null", { test: ".venv/bin/python -m pytest" }],
] as const)("the commands suggested for %j", ([names, packageJson, commands]) => {
  expect(suggestCommands([...names], packageJson)).toMatchObject(commands);
});
