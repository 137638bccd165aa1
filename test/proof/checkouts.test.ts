import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Checkouts } from "../../src/proof/checkouts.ts";
import { measure } from "../../src/proof/measure.ts";
import { openSandbox, type SandboxSpec } from "../../src/sandbox/sandbox.ts";
import { takePatch } from "../../src/sandbox/take-patch.ts";
import { makeProject, scratch, sums, write } from "../support/repos.ts";

const unique = "cat /proc/sys/kernel/random/uuid";

async function shell(spec: SandboxSpec, command: string) {
  return (await (await openSandbox(spec)).run(command, { timeoutMs: 60_000 })).output;
}

test("rule 18: each job gets its own copy of what setup made, in the checkout and in HOME", async () => {
  const setup = `mkdir deps ~/cache; echo lib >deps/lib; echo mod >~/cache/mod; chmod a-w ~/cache; pwd >deps/where`;
  const { checkouts, base } = await makeProject({ project: { setup } });
  const [one, two] = await Promise.all([checkouts.open(base), checkouts.open(base)]);
  await shell(one.spec, "echo spoilt | tee -a deps/lib ~/cache/mod /tmp/note");
  for (const { spec } of [two, await checkouts.open(base)]) {
    expect(
      await shell(spec, 'cat "$(cat deps/where)/deps/lib" ~/cache/mod; test -e /tmp/note || git log --format=%s'),
    ).toBe("lib\nmod\nStart\n");
  }
});

test("the baseline runs once for all callers, also across a restart and when one caller gives up", async () => {
  const { checkouts, base, repository, settings } = await makeProject({ project: { setup: unique, test: unique } });
  const impatient = new AbortController();
  const first = checkouts.baseline(base, impatient.signal);
  const others = Promise.all([checkouts.baseline(base), checkouts.baseline(base)]);
  impatient.abort(new Error("gave up"));
  await expect(first).rejects.toThrow("gave up");
  const [baseline, same] = await others;
  expect(baseline.green).toBe(true);
  expect(same).toEqual(baseline);
  expect(await new Checkouts(repository, settings).baseline(base)).toEqual(baseline);

  const stricter = { ...settings, project: { ...settings.project, checks: ["false"] } };
  expect(await new Checkouts(repository, stricter).baseline(base)).toEqual({
    green: false,
    runs: [baseline.runs[0], { command: "false", exitCode: 1, output: "" }],
  });
});

test("a failed setup is tried again at once, and a red baseline after a while", async () => {
  const world = scratch();
  const { checkouts, base } = await makeProject({
    project: { setup: `test -e ${world}/registry-up`, test: `test -e ${world}/calm` },
    settings: { sandbox: { read: [world] } },
  });
  const exitCodes = async () => (await checkouts.baseline(base)).runs.map(({ exitCode }) => exitCode);
  expect(await exitCodes()).toEqual([1]);
  write(world, { "registry-up": "" });
  expect(await exitCodes()).toEqual([0, 1]);
  write(world, { calm: "" });
  expect(await exitCodes()).toEqual([0, 1]);
  vi.setSystemTime(Date.now() + 6 * 60_000);
  onTestFinished(() => void vi.useRealTimers());
  expect(await exitCodes()).toEqual([0, 0]);
});

test("a patch holds the worker's changes, however it used git, and nothing that setup or the tests made", async () => {
  const build = "mkdir -p out; echo built >out/game; echo log >'run [1].log'";
  const project = await makeProject({
    files: { ...sums.files, "deps.txt": "a\n", "old.txt": "old\n" },
    project: { setup: "echo b >>deps.txt; mkdir deps; echo lib >deps/lib", test: build },
  });
  const { checkouts, base, repository, settings } = project;
  await checkouts.baseline(base);
  const { spec, applied } = await checkouts.open(base, { patch: project.patch(sums.test) });
  expect([applied, await shell(spec, "git diff --name-only")]).toEqual([true, "test/add.sh\n"]);
  await shell(
    spec,
    `${build}; echo more >out/new; mkdir __pycache__; echo x >__pycache__/a; git config diff.noprefix true
     git config color.ui always; echo '# fixed' >>src/add.sh; git commit -qam Fix; git checkout -qb other; rm old.txt`,
  );
  const patch = await takePatch(await openSandbox(spec));
  expect(await measure(repository, settings, { base, patch, kind: "bug" })).toMatchObject({
    refusal: null,
    files: ["old.txt", "src/add.sh", "test/add.sh"],
  });
  const stale = await checkouts.open(base, { patch: patch.replace("-old", "-different") });
  expect([stale.applied, await shell(stale.spec, "git status --short")]).toEqual([false, ""]);
});

test("rule 18: hooks, git settings and links planted in a checkout never act on the host", async () => {
  const outside = scratch();
  write(outside, { keep: "kept" });
  const { mode } = statSync(join(outside, "keep"));
  const plant = `ln -sfn ${outside} link; ln -sfn ${outside} ~/link; mkdir -p .git/hooks
    printf '#!/bin/sh\\ntouch ${outside}/ran 2>/dev/null; true' >.git/hooks/post-index-change; chmod +x .git/hooks/*
    git config core.fsmonitor .git/hooks/post-index-change`;
  const { checkouts, base, patch } = await makeProject({ project: { setup: plant } });
  const { spec, dispose } = await checkouts.open(base, { patch: patch(sums.fix) });
  await shell(spec, `mkdir -p locked/in; ln -s ${outside}/keep locked/in/link; chmod 0 locked/in locked`);
  await takePatch(await openSandbox(spec));
  await dispose();
  expect(existsSync(spec.dir)).toBe(false);
  expect(readdirSync(outside)).toEqual(["keep"]);
  expect([readFileSync(join(outside, "keep"), "utf8"), statSync(join(outside, "keep")).mode]).toEqual(["kept", mode]);
});

test("a sweep removes old bases and the copies of dead processes, and leaves what is in use", async () => {
  const { checkouts, base, settings } = await makeProject();
  const { spec } = await checkouts.open(base);
  const [bases, copies] = [join(settings.dataDir, "checkouts/bases"), join(settings.dataDir, "checkouts/copies")];
  const current = readdirSync(bases);
  // The same process id with another start time, as after a container's restart.
  mkdirSync(join(copies, `${process.pid}.1-abcdef`));
  for (const day of [1, 2, 3, 4]) {
    mkdirSync(join(bases, `z${day}`));
    utimesSync(join(bases, `z${day}`), day * 86_400, day * 86_400);
  }
  await checkouts.sweep();
  expect(readdirSync(bases)).toEqual([...current, "z3", "z4"]);
  expect(readdirSync(copies).map((name) => join(copies, name))).toEqual([spec.dir]);
});
