import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { settingNames } from "../../src/config/explain.ts";
import { parseSettings } from "../../src/config/load.ts";
import { secretNames } from "../../src/config/secrets.ts";
import { settingsSchema } from "../../src/config/settings.ts";
import { packagePath } from "../../src/platform/package-path.ts";

const page = readFileSync(packagePath("docs/settings.md"), "utf8");
const rows = [...page.matchAll(/^\| `([^`]+)` +\| (.+?) +\| .+ \|$/gm)].map(([, name, byDefault]) => ({
  name,
  byDefault,
}));

test("docs/settings.md lists every setting and secret, and nothing else", () => {
  const names = settingNames();
  const settings = names.filter((name) => !names.some((other) => other.startsWith(`${name}.`)));
  expect(rows.map(({ name }) => name).sort()).toEqual([...settings, ...secretNames].sort());
});

test("docs/settings.md gives the true defaults", () => {
  const id = (last: number) => `129000000000000000${last}`;
  const least = settingsSchema.parse({
    discord: { guild: id(1), forums: { bugs: id(2) }, botChannel: id(3) },
    team: { members: [id(4), id(5), id(6)] },
    github: { repo: "a/b" },
    project: { test: "true" },
    autopilot: { url: "http://127.0.0.1" },
  });
  const given = ["discord.forums.bugs", ...secretNames];
  for (const { name, byDefault } of rows.filter((row) => row.byDefault !== "required" && !given.includes(row.name))) {
    const value = name.split(".").reduce<unknown>((section, key) => Object(section)[key], least) ?? [];
    const values = typeof value === "object" ? Object.values(value) : [value];
    expect(byDefault, name).toBe(values.map((each) => `\`${each}\``).join(" ") || "none");
  }
});

test("the examples in docs/settings.md load", () => {
  const examples = [...page.matchAll(/```yaml\n(.*?)```/gs)].map(([, yaml]) => yaml).join("");
  expect(parseSettings(examples, "bugbot.yaml")).toMatchObject({ production: { queries: { ship: {} } } });
});
