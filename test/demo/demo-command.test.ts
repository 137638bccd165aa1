import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { BotProcess } from "../../demo/bot-process.ts";
import { byRole } from "../../demo/script/agents.ts";
import { secretTerm } from "../../demo/script/game-fixes.ts";
import { scriptedModel } from "../../demo/script/model.ts";
import { shields, wrecks } from "../../demo/script/reports.ts";
import { startModel } from "../../demo/stand-ins/model/index.ts";
import { findBrowser } from "../../src/explore/chromium.ts";
import { git, makeRepo, sums } from "../support/repos.ts";
import { scratchDir } from "../support/stores.ts";

async function demo(args: string[], env = {}) {
  const dir = await scratchDir();
  const command = new BotProcess(["demo", ...args], dir, { TMPDIR: dir, ...env });
  onTestFinished(() => command.stop("SIGINT"));
  return command;
}

async function visit(command: BotProcess) {
  await command.prints("The demo is at");
  const browser = await chromium.launch({
    executablePath: findBrowser(undefined),
    args: ["--disable-background-networking"],
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(90_000);
  await page.goto(/http:\S+/.exec(command.lines.join("\n"))[0]);
  const post = async (title: string, body: string) => {
    await page.getByRole("textbox", { name: "Title" }).fill(title);
    await page
      .getByRole("textbox", { name: /What happened|Body|Message$/ })
      .first()
      .fill(body);
    await page.getByRole("button", { name: "Post", exact: true }).click();
  };
  return { page, post, thread: page.getByRole("log", { name: "Post" }) };
}

test("the headless demo plays every story, and prints what the stand-ins saw", { timeout: 400_000 }, async () => {
  const command = await demo(["--headless", "--json"]);
  expect(await command.exited).toBe(0);
  const seen = JSON.parse(command.lines.slice(command.lines.indexOf("{")).join("\n"));
  const said = seen.public.map(({ text }) => text);
  const team = seen.private.map(({ text }) => text).join("\n");

  expect(seen.pullRequests.every(({ draft, merged }) => draft || merged)).toBe(true);
  expect(seen.pullRequests.filter(({ merged }) => merged)).toHaveLength(1);
  const kinds = new Set(seen.pullRequests.map(({ branch }) => /^\w+\/[a-z]+/.exec(branch)[0]));
  expect([...kinds].sort()).toEqual(["auto/fix", "auto/run", "feat/fr", "fix/dc"]);
  expect(seen.pullRequests[0].body).toMatch(/tests only: +exit 1.*whole patch: exit 0/s);
  expect(said.filter((text) => text.includes("v1.8.2"))).toHaveLength(2);
  expect(said.filter((text) => text.startsWith("Update on this one — after a closer look"))).toHaveLength(1);
  expect(said.join("\n")).not.toMatch(new RegExp(`${secretTerm}|beacon|https?:|src/|fix/dc`, "i"));
  for (const words of ["I blocked my own reply", "Quarantined post", "Decided", "📚"]) expect(team).toContain(words);
  expect(seen.issues.some(({ labels }) => labels.includes("human-review-required"))).toBe(true);
  expect(seen.runDirectory).toMatch(/docs\/autopilot\//);
});

test("a visitor posts, runs, votes as both members and reads the draft's diff, all on the page", async () => {
  const command = await demo([]);
  const { page, post, thread } = await visit(command);
  await page.getByText("The model is scripted.").waitFor();

  await post("<b>My ship is haunted</b>", "It hums at night.");
  await thread.getByText(/doesn't know this post.*--live/).waitFor();
  expect(await page.getByText("<b>My ship is haunted</b>").count()).toBeGreaterThan(0);
  for (const { report } of [wrecks, shields]) {
    await page.getByRole("link", { name: "New post" }).click();
    await page.getByRole("button", { name: `Post: ${report.title}` }).click();
    await thread.getByText("Thanks for the report, sample_player.").waitFor();
  }

  await page.getByRole("button", { name: "/bugbot run" }).click();
  await page
    .getByRole("region", { name: "Dashboard" })
    .getByRole("link", { name: /Open PR/ })
    .click();
  await page.getByText("module.shieldPerTurn").first().waitFor();
  await page.getByText(/tests only: +exit 1/).waitFor();
  await thread.getByText("a possible fix is now with the team").waitFor();

  await page.getByRole("navigation", { name: "Threads" }).getByRole("link").first().click();
  await page.getByRole("button", { name: "A. Anyone" }).click();
  await page.getByText("1 of 2 votes. Not heard from").waitFor();
  await page.getByRole("link", { name: "sample_dev_b" }).click();
  await page.getByRole("button", { name: "A. Anyone" }).click();
  await page.getByText("by sample_dev_a and sample_dev_b").waitFor();

  // Under npm, one Ctrl-C arrives twice.
  process.kill(command.pid, "SIGINT");
  await page.waitForTimeout(5);
  await command.stop("SIGINT");
  expect(await command.exited).toBe(0);
});

test("--live --repo asks the model that it is given about a copy of the user's repository", async () => {
  const model = await startModel(
    byRole({
      guard: scriptedModel,
      critic: scriptedModel,
      answer: scriptedModel,
      triage: () => ({ json: { items: [], question: "abacus" } }),
    }),
  );
  onTestFinished(model.close);
  const repo = makeRepo({ ...sums.files, "README.md": "# Sums\n\nThe abacus adds two numbers.\n" });
  writeFileSync(join(repo.dir, "bugbot.yaml"), JSON.stringify({ project: { test: sums.command } }));
  const { page, post, thread } = await visit(
    await demo(["--live", "--repo", repo.dir], { ANTHROPIC_API_KEY: model.key, ANTHROPIC_BASE_URL: model.url }),
  );

  await post("What is the abacus?", "Just curious.");
  await thread.getByRole("article", { name: "Message from bugbot" }).waitFor();
  expect(await page.getByText("The model is scripted.").count()).toBe(0);
  expect(model.requests.find(({ role }) => role === "answer").text).toContain("The abacus adds two numbers.");
  expect(git(repo.dir, "status", "--porcelain", "--ignored")).toBe("?? bugbot.yaml\n");
});

test.each([
  [["--story", "nope"], /no story "nope"\. Choose from: fix, /],
  [["--repo", "."], /--repo needs --live/],
  [["--live"], /ANTHROPIC_API_KEY is not set/],
])("demo %j says what is wrong", async (args, words) => {
  const command = await demo(args);
  expect(await command.exited).toBe(2);
  expect(command.lines.join("\n")).toMatch(words);
});
