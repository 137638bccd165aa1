import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { startGitHub } from "../../demo/stand-ins/github/index.ts";
import { JobQueue } from "../../src/jobs/queue.ts";
import { packagePath } from "../../src/platform/package-path.ts";
import { openStore } from "../../src/store/store.ts";
import { makeRepo, sums } from "../support/repos.ts";
import { storeConfig } from "../support/stores.ts";

async function machine() {
  const repo = makeRepo();
  const github = await startGitHub({ seed: repo.dir });
  onTestFinished(github.close);
  const { settings, secrets } = await storeConfig("postgres");
  const cwd = settings.dataDir;
  writeFileSync(join(cwd, "bugbot.yaml"), stringify({ github: github.settings, project: { test: sums.command } }));
  const env = {
    ...secrets,
    PATH: process.env.PATH,
    GITHUB_TOKEN: github.readOnlyToken,
    ANTHROPIC_API_KEY: "dummy-key",
    ANTHROPIC_BASE_URL: github.url,
  };
  const worker = (changes: object, ...args: string[]) => {
    const options = { cwd, env: { ...env, ...changes }, extendEnv: false, reject: false };
    const child = execa(process.execPath, [packagePath("dist/src/cli/main.js"), "worker", ...args], options);
    onTestFinished(() => void child.kill("SIGKILL"));
    return child;
  };
  return { base: repo.base, settings, secrets, worker };
}

test("a runner with only a read token carries out the bot's job, and stops cleanly", async () => {
  const { base, settings, secrets, worker } = await machine();
  const store = await openStore(settings, secrets);
  const queue = await JobQueue.open(store);
  onTestFinished(() => queue.close().then(store.close));
  const runner = worker({});
  const job = { id: "baseline", ticketId: 0, runId: "r", order: { task: "baseline", base } } as const;
  const result = await Promise.race([queue.submit(job, new AbortController().signal), runner]);
  expect(result).toEqual({ type: "baseline", green: true, detail: "" });

  runner.kill("SIGTERM");
  const { exitCode, stdout } = await runner;
  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout.split("\n").at(-1) as string)).toMatchObject({ msg: "runner stopped" });
});

test("rule 18: a runner refuses to start without a sandbox, a shared database or a worker", async () => {
  const { settings, worker } = await machine();
  const bare = join(settings.dataDir, "bin");
  mkdirSync(bare);
  for (const name of ["sh", "rm", "dd", "tail"]) symlinkSync(`/usr/bin/${name}`, join(bare, name));
  const refusal = (text: string) => ({ exitCode: 2, stderr: expect.stringContaining(text) });
  expect(await worker({ PATH: bare })).toMatchObject(refusal("The sandbox cannot start"));
  expect(await worker({ DATABASE_URL: "" })).toMatchObject(refusal("DATABASE_URL is not set"));
  expect(await worker({}, "--workers", "0")).toMatchObject(refusal("at least one worker"));
});
