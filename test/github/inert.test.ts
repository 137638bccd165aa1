import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { commitLine, fenced, inert } from "../../src/github/inert.ts";

const pieces = [
  ...["@", "ana", "org/team", "#", "12", "GH-", "fixes ", "Closes: ", "https", "://", "www", ".", "a.test", "/issues/"],
  ...["[", "]", "(", ")", "!", "<", ">", "img src=x", "<!--", "-->", "`", "```", "~~~", "\\", "&#64;", "&", "*", "_"],
  ...[
    "skip ci",
    "ci skip",
    "no ci",
    "skip-checks: true",
    "\n",
    "\r",
    "\n\n",
    "    ",
    " ",
    "|",
    "-",
    "=",
    "+",
    "1",
    ":",
  ],
  ...["\u200b", "\0", "\u202e", "\u001b[31m", "\ud83d", "🚀", "\u2028", "\u00a0"],
];
const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 25, size: "max" }).map((parts) => parts.join(""));
const runs = { seed: 11, numRuns: 1500 };
const markdown = new MarkdownIt({ html: true });
const acts = /@\w|#\d|GH-\d|:\/\/|www\.|\/issues\/\d|\[(skip ci|ci skip|no ci)\]|skip-checks:|<!--|\u202e/i;
const visible = (text: string) => text.replace(/[\s\u200b]/g, "");

test("prose renders as plain paragraphs on which GitHub acts in no way, and loses no visible character", () => {
  fc.assert(
    fc.property(texts, (text) => {
      const blocks = markdown.parse(inert(text), {});
      const inline = blocks.flatMap((block) => block.children ?? []);
      const shown = blocks
        .flatMap((block) => [...(block.children ?? []).map((token) => token.content || "\n"), "\n"])
        .join("");
      expect(blocks.filter(({ type }) => !/^(paragraph_|inline)/.test(type))).toEqual([]);
      expect(inline.filter(({ type }) => !/^(text|softbreak|hardbreak)$/.test(type))).toEqual([]);
      expect(shown).not.toMatch(acts);
      expect(inert(text)).not.toMatch(acts);
      expect(visible(shown)).toBe(visible(commitLine(text)));
    }),
    runs,
  );
});

test("fenced text cannot leave its fence, pass its limit or close an issue from a squash commit", () => {
  fc.assert(
    fc.property(texts, fc.integer({ min: 3, max: 80 }), (text, limit) => {
      const [fence, ...rest] = markdown.parse(`${fenced(text, limit)}\nafter`, {});
      expect(fence?.type).toBe("fence");
      expect(rest.map(({ content }) => content).join("")).toBe("after");
      expect(fence?.content.length).toBeLessThanOrEqual(limit + 1);
      expect(fence?.content).not.toMatch(acts);
    }),
    runs,
  );
});

test("a commit line is one well-formed line that skips no CI, closes nothing, and is stable", () => {
  fc.assert(
    fc.property(texts, (text) => {
      const line = commitLine(text);
      expect(line).not.toMatch(acts);
      expect(line).not.toMatch(/[\p{Cc}\p{Cs}\u2028]/u);
      expect(commitLine(line)).toBe(line);
    }),
    runs,
  );
});

test("ordinary text is left alone, and long output keeps both ends", () => {
  expect(inert("Fuel cost 2.5 credits (twice).\n1.8.2 is fine.")).toBe(
    "Fuel cost 2.5 credits (twice).\n1.8.2 is fine.",
  );
  expect(fenced(`start${"x".repeat(500)}\u001b[31m1 failed`, 40)).toMatch(/^```text\nstartx+\n…\nx+1 failed\n```$/);
});
