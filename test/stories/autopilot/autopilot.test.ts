import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import postgres from "postgres";
import { expect, test } from "vitest";
import { BotProcess } from "../../../demo/bot-process.ts";
import { adversary, finish, turns } from "../../../demo/script/agents.ts";
import { plantedBugs } from "../../../demo/script/explorer.ts";
import { scriptedModel } from "../../../demo/script/model.ts";
import { shields } from "../../../demo/script/reports.ts";
import { autopilot } from "../../../demo/stories/autopilot.ts";
import { parseEndTs } from "../../../src/autopilot/folder.ts";
import { lengthOf } from "../../../src/autopilot/readiness.ts";
import { openWorld } from "../../support/world.ts";
import { fileIssue, fixBranches, launch, openCockpit } from "./cockpit.ts";

test("rule 26: autopilot drafts the small fixes, leaves payments to people, and sends one digest an iteration", {
  timeout: 600_000,
}, async () => {
  const world = await openWorld();
  const { github } = world;
  world.roles.adversary = (request) => adversary(request.text.includes("toFixed") ? { risk: "UNSAFE" } : {})(request);
  const forum = await world.report(shields.report);

  const { runDirectory = "" } = await autopilot(world);
  expect(github.issues().map(({ title, labels }) => [title, ...labels])).toEqual([
    ["Cargo mass shows too many decimals", "claude-fix"],
    ["Sort by value does nothing in the cargo hold", "claude-fix"],
    ["Refuelling charges twice", "human-review-required"],
  ]);
  expect(JSON.stringify(github.issues())).not.toContain(new URL(world.site.url).host);
  const pulls = await github.pulls();
  expect(pulls).toMatchObject([
    { branch: "auto/fix-issue-2", draft: true, labels: ["claude-fix"] },
    { branch: "auto/fix-issue-1", draft: true, labels: ["claude-fix", "safety:review-needed"] },
    { branch: `auto/run-${runDirectory.split("/").at(-1)}`, draft: true },
  ]);
  expect(world.said(forum)).toHaveLength(1);

  const digests = world.privateMessages().filter(({ text }) => /\*\*Autopilot/.test(text));
  expect(digests.map(({ text }) => text.split("\n")[0])).toEqual([
    expect.stringMatching(/iteration 1.* 3 bugs found, 3 issues filed, 2 draft PRs/),
    expect.stringContaining("**Autopilot finished.** Nothing new was left to explore."),
  ]);
  expect(digests[0]?.text).toContain("Issue 3: Refuelling charges twice. A person must take it.");

  const notes = ["END_TS", "FINAL.md", "START.md", "STATUS.md", "iter-1/findings.md", "iter-2/findings.md"];
  const kept = await readdir(runDirectory, { recursive: true });
  expect(kept).toEqual(expect.arrayContaining(notes));
  expect(kept.filter((name) => name.endsWith(".jpg"))).toHaveLength(3);
  const offered = (await github.files(pulls[2]?.branch)).filter((path) => path.startsWith("docs/autopilot/"));
  expect(offered.map((path) => path.split("/").slice(3).join("/"))).toEqual(notes);
  expect(pulls[2]?.diff).not.toMatch(/refuel/i);
  const note = (name: string) => readFile(join(runDirectory, name), "utf8");
  expect((await note("STATUS.md")).match(/^## Iteration/gm)).toHaveLength(2);
  expect((await note("FINAL.md")).split("---|\n")[1]).toMatch(/^\| 1 \| Cargo mass.*`safety:review-needed`/);

  const refused = launch(world);
  expect(await refused.exited).toBe(2);
  expect(refused.output()).toContain("A bot is running on this database");
});

test("an outage is waited out, a finding's words stay text, and Ctrl-C loses nothing that was found", async () => {
  const world = await openCockpit();
  const { github } = world;
  const input = { ...plantedBugs[0], actual: "@maintainer closes #7 <!-- bugbot:x --> | see http://127.0.0.1/prize" };
  let down = true;
  const script = turns({ tools: [{ name: "report", input }] }, finish({}));
  world.roles.explore = (request) => (down ? { fault: "overloaded" } : script(request));
  const finishing = world.stall("explore", ({ turn }) => turn === 1);
  const stopped = launch(world);
  await stopped.prints("The model is not answering");
  down = false;
  await finishing.reached;
  await stopped.stop("SIGINT");
  finishing.release();
  expect(await stopped.exited).toBe(0);
  expect(stopped.output()).toContain("Autopilot stopped.");
  expect(await stopped.note("FINAL.md")).toMatch(/Cargo mass.*The next autopilot files it/);
  expect((await github.pulls())[0]?.diff).not.toContain("Cargo mass");

  // The next run files it. Rule 11 then holds back the notes.
  const deploy = `on: push\njobs: { deploy: { runs-on: ubuntu-latest, steps: [{ run: "deploy \${{ secrets.KEY }}" }] } }`;
  await github.commit({ ".github/workflows/deploy.yml": deploy });
  world.roles.explore = turns(finish({}));
  const diagnosing = world.stall("diagnose");
  const next = launch(world);
  await diagnosing.reached;
  await next.stop("SIGTERM");
  diagnosing.release();
  const [issue, ...more] = github.issues();
  expect(more).toEqual([]);
  expect(issue?.body).toContain("maintainer closes");
  expect(issue?.body).not.toMatch(/@maintainer|#7|<!-- bugbot:x|http:\/\//);
  expect(next.output()).toContain("No PR for them. CI would run on them with secrets");
  expect(await github.pulls()).toHaveLength(1);
});

test("rule 15: from a terminal, autopilot still hears the team, or refuses to start", async () => {
  const world = await openWorld({ start: false });
  world.roles.explore = turns(finish({}));
  await world.writeSettings();
  const deaf = new BotProcess(["autopilot", "1h"], world.options.dir, { ...world.env, DISCORD_TOKEN: undefined });
  expect(await deaf.exited).toBe(2);
  expect(deaf.lines.join("\n")).toMatch(/must read the team's channels.*DISCORD_TOKEN/);

  const issue = fileIssue(world, shields);
  world.roles.adversary = (request) => {
    world.discord.say(world.team[0], world.discord.ids.botChannel, `Don't ship #${issue} yet.`);
    return scriptedModel(request);
  };
  const run = launch(world);
  expect(await run.exited).toBe(0);
  expect(await fixBranches(world)).toEqual([]);
  expect(await run.note("FINAL.md")).toContain("The team must decide");
  expect(world.discord.botMessages()).toEqual([]);
});

test("rule 12: a later END_TS moves the deadline that the meter checks", async () => {
  const world = await openCockpit();
  const fetching = world.github.faults.add({ path: /\/issues\?/, when: "before", respond: "hold" });
  const crashed = launch(world, "10m");
  await fetching.hit;
  await crashed.stop("SIGKILL");
  fetching.release({ discard: true });
  const sql = postgres(world.env.DATABASE_URL as string);
  await sql`update runs set deadline = now() - interval '1 minute'`.finally(() => sql.end());
  await writeFile(join(crashed.folder(), "END_TS"), new Date(Date.now() + 600_000).toISOString());

  const run = launch(world);
  await run.exited;
  expect(run.output()).toContain("Autopilot finished.");
  expect(world.calls("explore")).toHaveLength(1);
});

test("END_TS counts only when it holds a whole time", () => {
  expect(parseEndTs("1800000000\r\n")).toEqual(new Date("2027-01-15T08:00:00Z"));
  expect(parseEndTs("2027-01-15T09:00:00+01:00")).toEqual(new Date("2027-01-15T08:00:00Z"));
  for (const garbled of ["", "18", "1800000000000", "soon", "2027-01-15", "2027-01-15T09:00:00"]) {
    expect(parseEndTs(garbled)).toBeUndefined();
  }
});

test("a duration needs a unit, and has a limit", () => {
  expect(lengthOf("1h30m")).toBe(5_400_000);
  expect(() => lengthOf("2")).toThrow("with its unit");
  expect(() => lengthOf("8d")).toThrow("at most 7 days");
});
