import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { commands } from "../../commands/catalogue.ts";
import { packagePath } from "../../src/platform/package-path.ts";

const read = (path: string) => readFileSync(packagePath(path), "utf8");
const pages = readdirSync(packagePath("docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

test("every command is in the manual", () => {
  const help = execFileSync(process.execPath, [packagePath("dist/src/cli/main.js"), "--help"], { encoding: "utf8" });
  const onTheCommandLine = [...help.matchAll(/^ {2}([a-z]+) \[options\]/gm)].map(([, name]) => `\`bugbot ${name}`);
  expect(onTheCommandLine.length).toBeGreaterThan(10);
  const all = [...onTheCommandLine, ...commands.map(({ name }) => `\`/bugbot ${name}`)];
  expect(all.filter((name) => !new RegExp(`${name}[ \`]`).test(read("docs/commands.md")))).toEqual([]);
});

test("each of the 27 rules links a file with a test named for it", () => {
  const rows = [...read("docs/rules.md").matchAll(/^\| (\d+) .*\]\(\.\.\/(test\/\S+)\) +\|$/gm)];
  expect(rows.map(([, number]) => Number(number))).toEqual(Array.from({ length: 27 }, (_, index) => index + 1));
  const unguarded = rows.filter(
    ([, number, file]) => !new RegExp(`"rules? [\\d, and]*\\b${number}\\b`).test(read(file)),
  );
  expect(unguarded.map(([, number]) => number)).toEqual([]);
});

test("the README lists every page, and no link between pages is broken", () => {
  expect(pages.filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
  const links = ["README.md", ...pages].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => join(dirname(page), target)),
  );
  expect(links.filter((link) => !existsSync(packagePath(link)))).toEqual([]);
});
