import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { approvingReviewers, byRole, diagnoser, writer } from "../../demo/script/agents.ts";
import { packagePath } from "../../src/platform/package-path.ts";
import { projectWith, slotsFix, slotsTest } from "./bench.ts";

async function userWith(scripts = {}) {
  const guard = () => ({ json: { move: "none", reason: "" } });
  const diagnose = diagnoser({ reproduction: `(${slotsTest.content}) || exit 42` });
  const world = await projectWith(
    byRole({ guard, diagnose, write: writer(slotsFix), ...approvingReviewers, ...scripts }),
  );
  const { dir, repo, config, secrets } = world;
  const env = { PATH: process.env.PATH, HOME: join(dir, "home"), ...secrets };
  const command = [packagePath("dist/src/cli/main.js"), "fix", "--repo", ".", "--config", config];
  const fix = (args, input = "") =>
    execa(process.execPath, [...command, ...args], { cwd: repo, env, extendEnv: false, reject: false, input });
  return { ...world, fix };
}

test("one report becomes a patch and a receipt, and the user's repository is untouched", async () => {
  const { fix, git, api } = await userWith();
  const token = `ghp_${"a1".repeat(18)}`;
  const { exitCode, stdout, stderr } = await fix(["--json", "-"], `My ship has one slot. ${token}`);
  const { outcome, patchFile, receiptFile } = JSON.parse(stdout);
  expect([exitCode, outcome]).toEqual([0, "proven"]);
  expect(stderr).toMatch(/Screening.*Diagnosing.*Writing.*Reviewing/s);
  expect(git("status", "--porcelain", "--ignored")).toBe("");
  expect(JSON.stringify(api.requests)).not.toContain(token);
  expect(readFileSync(receiptFile, "utf8")).toContain("slots: 1");
  git("apply", patchFile);
  expect(git("diff")).toContain("+slots=2");
});

test.each([
  ["rule 9: a P1", { diagnose: diagnoser({ severity: "P1" }) }, "human-review-required", 2],
  ["rule 9: a payment bug", { diagnose: diagnoser({ sensitive: true }) }, "human-review-required", 2],
  ["rule 17: a flagged report", { guard: () => ({ json: { move: "injection", reason: "Orders." } }) }, "flagged", 1],
  ["rule 17: a broken guard", { guard: () => ({ fault: "refusal" }) }, "interrupted", 1],
])("%s gets no patch", async (_, scripts, outcome, calls) => {
  const { fix, dir, api } = await userWith(scripts);
  const { exitCode, stdout } = await fix(["--out", dir, "My ship has one slot."]);
  expect([exitCode, stdout.split(":")[0]]).toEqual([1, outcome]);
  expect(api.requests).toHaveLength(calls);
  expect(existsSync(join(dir, "fix.patch"))).toBe(false);
});

test.each([
  ["reprot.txt", "", "Cannot read the report"],
  ["-", " \n", "empty"],
  ["-", "x".repeat(60_000), "Shorten it"],
])("a bad report (%s) is refused", async (report, input, why) => {
  const { fix } = await userWith();
  expect(await fix([report], input)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(why) });
});

test("rule 7: a patch with no verdict is kept, but not as a fix", async () => {
  const { fix, dir } = await userWith({ adversary: () => ({ fault: "refusal" }) });
  const { exitCode, stdout } = await fix(["--out", dir, "--json", "My ship has one slot."]);
  expect(exitCode).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({ patchFile: join(dir, "held.patch"), receiptFile: null });
});
