import { existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { packagePath } from "../../src/platform/package-path.ts";
import { git, makeRepo, scratch, sums, write } from "../support/repos.ts";

function desk() {
  const cwd = scratch();
  const settings = stringify({ project: { test: sums.command } });
  const repo = makeRepo({ ...sums.files, "bugbot.yaml": settings }, join(cwd, "my game"));
  write(cwd, { "fix.patch": repo.patch({ ...sums.test, ...sums.fix }), "bare.patch": repo.patch(sums.fix) });
  const env = { PATH: process.env.PATH, HOME: join(cwd, "home") };
  const bugbot = (...args: string[]) =>
    execa(process.execPath, [packagePath("dist/src/cli/main.js"), "prove", ...args], {
      cwd,
      env,
      extendEnv: false,
      reject: false,
    });
  return { cwd, repo, bugbot };
}

test("two `bugbot prove` at once judge HEAD, and leave the repository as it was", async () => {
  const { repo, bugbot } = desk();
  write(repo.dir, { "src/add.sh": "unsaved work\n" });
  const state = () =>
    ["status --short --ignored", "for-each-ref", "count-objects"].map((c) => git(repo.dir, ...c.split(" ")));
  const before = state();
  const args = ["--repo", "my game", "--patch", "fix.patch"];
  const [json, plain] = await Promise.all([bugbot(...args, "--json"), bugbot(...args)]);
  expect(JSON.parse(json.stdout)).toMatchObject({ outcome: "proven", base: repo.base });
  expect(json.stderr).toContain("Checking that the base is green");
  expect(plain.stdout).toMatch(/^proven: .*2 of 200 lines in 1 of 5 files.*FAIL test\/add.sh/s);
  expect([json.exitCode, plain.exitCode]).toEqual([0, 0]);
  expect(state()).toEqual(before);
});

test("a refusal exits with 1, and the settings in the current folder win over the repository's", async () => {
  const { cwd, bugbot } = desk();
  write(cwd, { "bugbot.yaml": "project: { test: 'true' }\nlimits: { featureLines: 1 }" });
  const { exitCode, stdout } = await bugbot("--repo", "my game", "--patch", "bare.patch", "--feature");
  expect([exitCode, stdout]).toEqual([1, expect.stringMatching(/^over-cap: .*the cap is 1\)/)]);
  expect(existsSync(join(cwd, ".bugbot"))).toBe(true);
});

test.each([
  ["my game", "none.patch", "Cannot read the patch"],
  ["nowhere", "fix.patch", "There is no folder"],
  [".", "fix.patch", "Check --repo"],
])("--repo %s --patch %s is a mistake with a remedy", async (repo, patch, complaint) => {
  expect(await desk().bugbot("--repo", repo, "--patch", patch)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(complaint),
  });
});

test("a missing option exits with 2, so that a script cannot take it for a refusal", async () => {
  expect(await desk().bugbot("--patch", "fix.patch")).toMatchObject({ exitCode: 2 });
});
