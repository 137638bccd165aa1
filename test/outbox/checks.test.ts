import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { codeBlock, literal } from "../../src/discord/escape.ts";
import { checkReply, fillHandle } from "../../src/outbox/checks.ts";

const rules = {
  linkHosts: ["wiki.example.com", "github.com"],
  terms: ["Vorax", "Hollow King", "Éclair Noir", "Ares", "Atone", "黒竜", "Тень", "Straße", "0.5%", "C++"],
  secrets: ["canary_value*42"],
  repo: "studio/game",
  handles: ["_a_b_", "Mira", "pilot"],
};
const check = (draft) => checkReply(draft, rules);
function holds(...args) {
  const claim = args.pop();
  // A property must return nothing, and vitest's matchers return an object.
  fc.assert(
    fc.property(...args, (...values) => void claim(...values)),
    { seed: 7, numRuns: 200 },
  );
}
const pick = (...values) => fc.constantFrom(...values);
const among = (part) =>
  fc
    .tuple(pick("", "Hi {player}! ", "Look:\n", "谢谢 ", "("), part, pick("", ".", " today", "\nBye"))
    .map((all) => all.join(""));
const dressed = (url) =>
  fc
    .tuple(url, pick("%", "<%>", "[guide](%)", "[guide](<%>)", "**%**", "||%||", '[a](% "title")'))
    .map(([link, form]) => form.replace("%", () => link));

test("rule 21: no link reaches a host that is not listed, in any form", () => {
  const host = pick(
    "evil.example",
    "wiki.example.com.evil.example",
    "wiki.example.com@evil.example",
    "wiki.example.com)@evil.example",
    "wiki.example.com>@evil.example",
    "evilwiki.example.com",
    "wіki.example.com",
    "evil.example/wiki.example.com",
    "wiki.example.com/a](https://evil.example",
  );
  const url = fc
    .tuple(pick("https://", "http://", "HTTPS://", "ht\u200btps://"), host, pick("", "/a?b=c"))
    .map((all) => all.join(""));
  const other = pick(
    "www.evil.example",
    "discord.gg/abc",
    "discord.com/invite/abc",
    "evil.com",
    "bit.ly/x",
    "steam://run/1",
  );
  holds(among(dressed(fc.oneof(url, other))), (draft) => expect(check(draft)).toMatch(/link/));
  for (const draft of ["<mailto:a@b.example>", "<a@b.example>", "<tel:123>", "[x](//evil.example)"]) {
    expect(check(draft)).toMatch(/link/);
  }
});

test("rule 21: a listed host does not let a pull request, an issue, a commit or CI through", () => {
  const url = pick(
    ...[
      "pull/12",
      "pulls",
      "issues/3",
      "commit/abc",
      "actions/runs/9",
      "tree/main",
      "blob/main/a.ts",
      "wiki/../%70ull/1",
    ].map((page) => `https://github.com/Studio/Game/${page}`),
    "github.com/other/fork/pull/1/files",
    "https://github.com/other/fork/tree/fix/dc-1",
    "https://wiki.example.com/group/game/-/merge_requests/4",
  );
  holds(among(dressed(url)), (draft) => expect(check(draft)).toMatch(/links to a pull request/));
});

test("a public page on a listed host passes, in any form", () => {
  const url = pick(
    "https://wiki.example.com",
    "https://WIKI.example.com/jobs/mining#ore",
    "https://wiki.example.com/Ship_(class)",
    "https://wiki.example.com/guide/3f786850e387.md",
    "https://github.com/studio/game/releases/tag/v1.8.2",
    "https://github.com/studio/game/blob/main/docs/mining.md",
  );
  holds(among(dressed(url)), (draft) => expect(check(draft)).toBeNull());
});

test.each([
  ["pull request", ["PR #12", "pr 7", "pull request 41", "issue #9", "studio/game#5", "P**R** #12", "fixed in #88"]],
  ["commit hash", ["a1b2c3d", "`3f786850e387550fdab836ed7e6dc881de23001b`", "commit 1234567", "a1b\u200b2c3d"]],
  [
    "branch",
    [
      "fix/dc-1290000000000000001",
      "feat/fr-12",
      "auto/fix-issue-3",
      "auto/run-20270102",
      "origin/main",
      "the main branch",
    ],
  ],
  ["source path", ["src/game/loot", "server/combat.py", "lib\\ship.js", "`cargo.ts`", "docs/lore.md", "ship.js:40"]],
  [
    "stack trace",
    ["at dock (/app/a.js:4:9)", "Traceback (most recent call last)", "at com.game.Ship.dock(Ship.java:4)"],
  ],
  ["secret or", ["canary_value*42", "canary\\_**value**\\*42", `ghp_${"a1".repeat(18)}`, "password=letmein"]],
  ["mention", ["<@123>", "<@!123>", "<@&123>", "<#123>", "@everyone", "@\u200bhere", "@ann", "@{player}", "</run:1>"]],
])("rule 21: a reply with a %s is stopped", (finding, parts) => {
  holds(among(pick(...parts)), (draft) => expect(check(draft)).toContain(finding));
});

test("rule 21: a finding never repeats a secret", () => {
  expect(check("https://evil.example/canary_value*42")).not.toContain("canary");
});

test("rule 22: a secret term is found in any case, accented, or split by markup or invisible characters", () => {
  const style = fc.tuple(
    fc.boolean(),
    pick("", "", "\u0301"),
    pick("", "", "**", "_", "||", "~~", "`", "\\", "\u200b", "\u00ad", "\ufeff", "\u3164"),
  );
  const disguised = fc
    .tuple(pick(...rules.terms), fc.array(style, { minLength: 12, maxLength: 12 }))
    .map(([term, styles]) =>
      [...term]
        .map(
          (letter, at) => (styles[at][0] ? letter.toUpperCase() : letter.toLowerCase()) + styles[at][1] + styles[at][2],
        )
        .join(""),
    );
  holds(among(disguised), (draft) => expect(check(draft)).toContain("secret term"));
});

test.each([
  "eclair noir",
  "ＶＯＲＡＸ",
  "Vоrах",
  "V o r a x",
  "Vorax's lair",
  "two Hollow Kings",
  "hollow-king",
  "HollowKing",
  "the\u200bVorax",
  "那是黒竜です",
  "那是Vorax吧",
  "[Vo](https://wiki.example.com/a)rax",
  "https://wiki.example.com/Hollow%20King",
])("rule 22: %s gives a term away", (draft) => {
  expect(check(draft)).toContain("secret term");
});

test("innocent text passes", () => {
  const innocent = pick(
    "Call `GET /api/v1/ships` or /api/v1/ships/{id}/cargo.json",
    "It is in v1.8.2 and 2.0.0-beta.3",
    "Sell and/or trade, 24/7, in auto/manual mode, as a bug/feature",
    "Edit your config.json or ~/.config/game/settings.yaml",
    "Restart your bot.py with Node.js, or install @studio/client",
    "Nobody shares or cares about squares at one station",
    "You are ranked #1, with 10.5% at 12:30:45 on 2027-01-02",
    "Ship 123e4567-e89b-12d3-a456-426614174000 is #ff00aa and effaced",
    "Write to help@studio.com",
    "Look at `cargo.total` (the sum)",
    "Send `Authorization: Bearer YOUR_TOKEN`",
    "Each pilot can admire a mirage in plan C",
    "Степень 👩‍🚀 船が動きます",
    "Update on this one — after a closer look… thanks, {player}!",
  );
  holds(fc.array(innocent, { minLength: 1, maxLength: 4 }), (parts) => expect(check(parts.join(". "))).toBeNull());
});

test.each([
  "Thanks, _a_b_!",
  "Thanks, \\_a\\_b\\_!",
  "Mira found it",
  "Hi Pilot, thanks",
  "Hi `{player}`",
  "Hi \\{player}",
])("rule 24: only code writes a name, and only where it shows as written: %s", (draft) =>
  expect(check(draft)).toContain("name"),
);

// Discord's dialect is not CommonMark, so the test also insists that no character it treats as markup is left bare.
const markdown = new MarkdownIt({ html: true });
const pieces = [..."_*~|`\\[]()<>@#-+:.$&ab1 ", "🚀", "é", "{player}", "https://", "$&", "<@1>", "1. "];
const handles = fc
  .array(pick(...pieces), { minLength: 1, maxLength: 32 })
  .map((all) => [...all.join("")].slice(0, 32).join("").trim());

test("rule 24: any handle is shown verbatim", () => {
  expect(fillHandle("Hi {player}!", "_a_b_")).toBe("Hi \\_a\\_b\\_!");
  holds(handles, (handle) => {
    const filled = fillHandle("{player}, thanks {player}!", handle);
    const shown = markdown.utils.escapeHtml(`${handle}, thanks ${handle}!`);
    fc.pre(!/^\d+\)/.test(handle)); // a list in CommonMark only
    expect(markdown.render(filled)).toBe(`<p>${shown}</p>\n`);
    expect(filled.replace(/\\./g, "")).not.toMatch(/[_*~|`[<]|:\/\//);
  });
});

test("a reply that passes fits in a message with any handle, and a longer one is stopped", () => {
  const name = fc.oneof(handles, pick("_".repeat(32), "🚀".repeat(32)));
  holds(fc.integer({ min: 1750, max: 2100 }), fc.nat(3), name, (length, slots, handle) => {
    const draft = "{player} ".repeat(slots) + "so ".repeat(700).slice(0, length);
    if (check(draft) === null) expect(fillHandle(draft, handle).length).toBeLessThanOrEqual(2000);
    else expect(length + 65 * slots).toBeGreaterThan(2000);
  });
  expect(check(" \u200b ")).toBe("It is empty.");
});

test("quoted text makes no heading, quote, ping or link, and cannot leave its code block", () => {
  expect(literal("# a\n-# b\n> c\n@everyone <@1> :x: [d](https://e) discord.gg/f B-41 v1.2")).toBe(
    "\\# a\n\\-# b\n\\> c\n@\u200beveryone \\<\\@1> \\:x: \\[d\\](https\\://e) discord\\.gg/f B-41 v1.2",
  );
  holds(
    fc.string({ unit: pick("`", "```", "\n", "🚀", "a"), maxLength: 60 }),
    fc.integer({ min: 10, max: 80 }),
    (text, limit) => {
      const block = codeBlock(text, limit);
      expect(block.match(/`{3,}/g)).toEqual(["```", "```"]);
      expect(block.length).toBeLessThanOrEqual(limit);
      expect(block.isWellFormed()).toBe(true);
    },
  );
});
