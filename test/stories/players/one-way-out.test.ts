import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Knowledge } from "../../../src/answers/knowledge.ts";
import { checkReply } from "../../../src/outbox/checks.ts";
import * as words from "../../../src/outbox/player-words.ts";
import { packagePath } from "../../../src/platform/package-path.ts";

const sources = ["src", "commands", "events"].flatMap((folder) =>
  readdirSync(packagePath(folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".ts"))
    .map((name) => ({ path: `${folder}/${name}`, text: readFileSync(packagePath(folder, name), "utf8") })),
);
const filesWith = (pattern: RegExp, among = sources) =>
  among
    .filter(({ text }) => pattern.test(text))
    .map(({ path }) => path)
    .sort();

test("rule 20: no code path reaches a player but the outbox", () => {
  expect(filesWith(/\/speak\.ts"/)).toEqual([
    "src/outbox/outbox.ts",
    "src/outbox/recall.ts",
    "src/team/private-channel.ts",
  ]);
  expect(filesWith(/\.(post|patch|put)\(\s*Routes\.(channelMessage|webhook|userChannels)/)).toEqual([
    "src/discord/speak.ts",
  ]);
  expect(filesWith(/\.insert\(replies\)/)).toEqual(["src/outbox/queue.ts"]);

  // discord.js's own ways to speak are used only to answer a click or a command, and only its author sees that.
  const onDiscord = sources.filter(
    ({ path, text }) => /^(commands|events)/.test(path) || /discord\.js"|\/(server|bot)\.ts"/.test(text),
  );
  expect(filesWith(/\.(send|createDM|followUp|react|crosspost|forward|createWebhook)\(/, onDiscord)).toEqual([]);
  const answers = onDiscord.flatMap(({ text }) => text.match(/\.(reply|deferReply)\(.*/g) ?? []);
  expect(answers.length).toBeGreaterThan(0);
  for (const answer of answers) expect(answer).toContain("MessageFlags.Ephemeral");
});

test("rule 21: the bot's fixed words pass its own checks", () => {
  const made = [
    words.acknowledged("bug", 1),
    words.acknowledged("feature", 3),
    words.shipped("bug", "v1.8.2"),
    words.cannotRead([]),
  ];
  const fixed = Object.values(words).flatMap((each) =>
    typeof each === "object" ? Object.values(each) : typeof each === "string" ? each : [],
  );
  for (const text of [...made, ...fixed])
    expect(checkReply(text, { linkHosts: [], terms: [], secrets: [], repo: "a/b" })).toBeNull();
});

test("other work gets its turn while a large manual is indexed", async () => {
  const page = (n: number) => Array.from({ length: 2000 }, (_, word) => `w${n}x${word}`).join(" ");
  const indexing = Knowledge.of(
    Array.from({ length: 12 }, (_, n) => ({ path: `docs/${n}.md`, text: page(n) })),
    {},
  );
  expect(await Promise.race([indexing, new Promise((resolve) => setImmediate(resolve, "a click"))])).toBe("a click");
  expect((await indexing).search("w11x1999")[0].text).toContain("w11x1999");
});
