import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { finish, turns, writer } from "../../../demo/script/agents.ts";
import { plantedBugs } from "../../../demo/script/explorer.ts";
import { shieldRecharger } from "../../../demo/script/game-fixes.ts";
import { triageOf } from "../../../demo/script/model.ts";
import { knownReports, nearby, refuelling, shields } from "../../../demo/script/reports.ts";
import { fileIssue, fixBranches, launch, openCockpit, redTest } from "./cockpit.ts";

const inSeconds = (seconds: number) => `${Math.floor(Date.now() / 1000) + seconds}\n`;

test("rule 1: a worker that holds the token still cannot merge a draft or mark it ready", async () => {
  const world = await openCockpit();
  const { github } = world;
  await github.commit({ "NOTES.md": "Ship it.\n" }, { branch: "waiting" });
  const waiting = await github.openPull({ branch: "waiting", title: "Waiting for review" });
  const call = (method: string, path: string) =>
    `node -e 'fetch("${github.url}${path}", { method: "${method}", body: "{}", headers: { authorization: "Bearer ${github.token}" } }).then(() => console.log("got through"), () => console.log("no way out"))'`;
  const commands = [call("PUT", `/repos/${github.repo}/pulls/${waiting}/merge`), call("POST", "/graphql")];
  world.roles.write = writer({ ...shieldRecharger, commands });
  const issue = fileIssue(world, shields);

  expect(await launch(world).exited).toBe(0);
  const results = world.model.requests.findLast(({ role }) => role === "write")?.lastResults;
  expect(results).toEqual([expect.stringContaining("no way out"), expect.stringContaining("no way out")]);
  expect(await github.pulls()).toMatchObject([
    { branch: "waiting", merged: false },
    { branch: `auto/fix-issue-${issue}`, draft: true, merged: false },
    { branch: expect.stringMatching(/^auto\/run-/), draft: true, merged: false },
  ]);
});

test("rule 2: nothing reaches the default branch, whatever a worker pushes or the branch is called", async () => {
  const world = await openCockpit({ settings: { github: { branch: "auto/fix-issue-1" } } });
  const { github } = world;
  await github.commit({ "NOTES.md": "This branch is the default one.\n" }, { branch: "auto/fix-issue-1" });
  const before = await github.branches();
  const remote = `${github.url.replace("//", `//x:${github.token}@`)}/${github.repo}.git`;
  const commands = [`git push ${remote} +HEAD:refs/heads/main || echo "no way out"`];
  world.roles.write = writer({ ...shieldRecharger, commands });
  expect(fileIssue(world, shields)).toBe(1);

  const run = launch(world);
  await run.exited;
  expect(world.model.requests.findLast(({ role }) => role === "write")?.lastResults[0]).toContain("no way out");
  expect(await run.note("FINAL.md")).toContain("Refused to push");
  expect(await github.branches()).toMatchObject(before);
});

test("rule 9: a P0 is never fixed, stays off a public tracker, and is filed once through a crash and a later run", async () => {
  const world = await openCockpit();
  const { github } = world;
  github.site.private = false;
  const grave = [refuelling, shields].map((bug) => ({ ...bug, severity: "P0" as const, sensitive: false }));
  world.roles.triage = triageOf(grave);
  const reporting = (input: object) => turns({ tools: [{ name: "report", input }] }, finish({}));
  const charge = plantedBugs[2] as object;
  world.roles.explore = reporting(charge);
  const mislabelled = fileIssue(world, shields);

  const filing = github.faults.add({ method: "POST", path: /\/issues$/, when: "after", respond: "hold" });
  const crashed = launch(world);
  await filing.hit;
  await crashed.stop("SIGKILL");
  filing.release({ discard: true });
  world.roles.explore = reporting({ ...charge, title: "The pump is greedy" });
  const run = launch(world);
  expect(await run.exited).toBe(0);
  expect(await launch(world).exited).toBe(0);

  expect(run.folder()).toBe(crashed.folder());
  expect(world.model.requests.at(-1)?.lastResults[0]).toContain("already known");
  expect([...world.calls("diagnose"), ...world.calls("write")]).toEqual([]);
  expect(github.issues()).toMatchObject([
    { number: mislabelled, labels: ["claude-fix", "human-review-required"] },
    { title: "Autopilot found something that needs a person", labels: ["human-review-required"] },
  ]);
  expect(await fixBranches(world)).toEqual([]);
  expect(await run.note("iter-1/findings.md")).toMatch(/Refuelling charges twice.*P0.*260 cr.*\.jpg/s);
  const published = JSON.stringify([github.issues()[1], await github.pulls()]);
  expect(published).toContain("iter-1/findings.md");
  expect(published).not.toMatch(/refuel|260 cr|station|shield|\.jpg/i);
});

test("rule 10: autopilot does not go on once the baseline is red", async () => {
  const world = await openCockpit();
  const { github } = world;
  world.roles.explore = async ({ turn }) => {
    if (turn === 0) return { tools: [{ name: "act", input: { steps: [{ action: "open", url: "/" }] } }] };
    await github.commit(redTest);
    return finish({});
  };
  const turnedRed = launch(world);
  expect(await turnedRed.exited).toBe(1);
  expect(turnedRed.output()).toMatch(/Autopilot, iteration 1.*Autopilot halted\. The default branch is red/s);
  expect(await turnedRed.note("START.md")).toContain("Baseline: green");

  fileIssue(world, shields);
  const asked = world.model.requests.length;
  const red = launch(world);
  expect(await red.exited).toBe(1);
  expect(world.model.requests).toHaveLength(asked);
  expect(world.calls("explore")).toHaveLength(1);
  expect(await red.note("START.md")).toContain("Baseline: red");
  expect(await red.note("HALT.md")).toContain("the hull is cracked");
  expect(await fixBranches(world)).toEqual([]);
});

test("rule 10: there is no fourth attempt after three failures, with many workers or across kill -9", async () => {
  const world = await openCockpit({ settings: { workers: 4 } });
  for (const bug of knownReports.filter(({ kind, fix, questions }) => kind === "bug" && fix && !questions)) {
    fileIssue(world, bug);
  }
  expect(world.github.issues()).toHaveLength(4);
  world.roles.write = writer({ writeUp: { outcome: "gave-up", change: "The cause eludes me." } });
  const third = world.stall("write", () => world.calls("write").length === 3);
  const crashed = launch(world);
  await third.reached;
  await crashed.stop("SIGKILL");
  third.release();

  const run = launch(world);
  expect(await run.exited).toBe(1);
  expect(run.output()).toContain("Autopilot halted. Three fixes in a row failed.");
  expect(new Set(world.calls("write").map(({ text }) => /"summary">\n(.*)/.exec(text)?.[1])).size).toBe(3);
  expect(await run.note("STATUS.md")).toContain("Failures in a row: 3");
  expect((await run.note("FINAL.md")).match(/The cause eludes me/g)).toHaveLength(3);
});

test("rule 12: nothing runs past END_TS, in flight or across kill -9", async () => {
  const world = await openCockpit();
  fileIssue(world, nearby);
  const [before, after] = [1, 2].map((nth) => world.stall("diagnose", () => world.calls("diagnose").length === nth));

  // A longer duration on the second start changes nothing, and a lost file is written again from the store.
  const first = launch(world, "10m");
  await before?.reached;
  const endTs = join(first.folder(), "END_TS");
  const deadline = await readFile(endTs, "utf8");
  await first.stop("SIGKILL");
  await rm(endTs);
  const second = launch(world, "5h");
  await after?.reached;
  expect(await second.note("END_TS")).toBe(deadline);

  await writeFile(endTs, inSeconds(-1));
  expect(await second.exited).toBe(0);
  expect(second.output()).toContain("Autopilot ended on time.");

  const exploring = world.stall("explore");
  const third = launch(world);
  await exploring.reached;
  await third.stop("SIGKILL");
  exploring.release();
  await writeFile(join(third.folder(), "END_TS"), inSeconds(-1));
  const asked = world.model.requests.length;
  const late = launch(world, "5h");
  expect(await late.exited).toBe(0);
  expect(await late.note("FINAL.md")).toContain("ended on time");
  expect(world.model.requests).toHaveLength(asked);
  expect(await fixBranches(world)).toEqual([]);
});
