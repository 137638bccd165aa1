import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { rm, statfs, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { bash, diagnoser, rounds, turns, writer } from "../../../demo/script/agents.ts";
import { docking, shields } from "../../../demo/script/reports.ts";
import { packagePath } from "../../../src/platform/package-path.ts";
import { startPostgres } from "../../support/postgres-server.ts";
import { scratchDir } from "../../support/stores.ts";
import { openWorld, type World } from "../../support/world.ts";

/** The process as /proc shows it. One that has ended has no command line. */
function processOf(pid: number) {
  try {
    const [, parent] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
    return { pid, parent: Number(parent), command: readFileSync(`/proc/${pid}/cmdline`, "utf8") };
  } catch {
    return { pid, parent: -1, command: "" };
  }
}

function descendants(root: number) {
  const all = readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map((name) => processOf(Number(name)));
  const below = (pid: number) => all.filter(({ parent }) => parent === pid).flatMap((p) => [p, ...below(p.pid)]);
  return below(root);
}

async function expectOneDraft(world: World, post) {
  expect(await world.github.pulls()).toMatchObject([{ branch: `fix/dc-${post.id}`, draft: true }]);
  await world.hears(post, /^I reproduced/);
  expect(world.said(post)).toEqual([expect.stringMatching(/^Thanks/), expect.stringMatching(/^I reproduced/)]);
}

test("a worker killed with kill -9 costs one attempt and leaves no process; a database restart costs none", async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.close);
  const world = await openWorld({ env: { DATABASE_URL: postgres.url } });
  const { roles, bot, discord } = world;
  const post = await world.report(shields.report);

  roles.write = turns(bash("sleep 600 & sleep 600"));
  const firstRun = world.run();
  const sleepers = (pid: number) => descendants(pid).filter(({ command }) => command.startsWith("sleep\0"));
  const worker = await world.eventually(() =>
    descendants(bot.pid).find(({ pid, parent }) => parent === bot.pid && sleepers(pid).length === 2),
  );
  const started = descendants(worker.pid);
  process.kill(worker.pid, "SIGKILL");
  expect((await firstRun).text).toMatch(/Run finished\.\*\* 1 attempt failed \(B-1\)\. Spent/);
  expect(world.calls("write")).toHaveLength(1);
  await world.eventually(() => started.every(({ pid }) => !processOf(pid).command));

  // The writer's answer and a player's question both arrive while the database is away.
  delete roles.write;
  const writing = world.stall("write");
  const secondRun = world.run();
  await writing.reached;
  await postgres.stop();
  writing.release();
  const question = discord.post(world.player, world.forums.questions, docking.title, docking.body);
  await bot.prints("could not handle MESSAGE_CREATE");
  await postgres.start();

  expect((await secondRun).text).toMatch(/Run finished\.\*\* 1 draft PR \(B-1\)\. Spent/);
  await expectOneDraft(world, post);
  await world.hears(question, /./);
  expect(world.said(question)).toHaveLength(1);
  expect(world.calls("diagnose")).toHaveLength(1);
});

test("rule 10: a full disk is named, counts as no failed fix, and loses nothing once there is room", async () => {
  const dataDir = await scratchDir();
  const world = await openWorld({ start: false, settings: { dataDir } });
  await world.writeSettings();
  // The small disk exists only in the bot's own namespaces, which need no privileges and end with it.
  const onSmallDisk = ["-Urm", "sh", "-c", 'mount -t tmpfs -o size=128m small "$0" && exec "$@"', dataDir];
  const bot = spawn("unshare", [...onSmallDisk, process.execPath, packagePath("dist/src/cli/main.js"), "start"], {
    cwd: world.options.dir,
    env: { PATH: process.env.PATH, ...world.env },
    stdio: ["ignore", "ignore", "inherit"],
  });
  const ended = once(bot, "exit");
  onTestFinished(async () => {
    bot.kill("SIGKILL");
    await ended;
  });
  await world.card(/📚/);
  const post = await world.report(shields.report);

  const writing = world.stall("write");
  const firstRun = world.run();
  await writing.reached;
  const disk = join(`/proc/${bot.pid}/root`, dataDir);
  const { blocks, bsize } = await statfs(disk);
  expect(blocks * bsize).toBe(128 * 2 ** 20);
  await expect(writeFile(join(disk, "filler"), Buffer.alloc(blocks * bsize))).rejects.toThrow("ENOSPC");
  writing.release();
  const { text } = await firstRun;
  expect(text).toMatch(/B-1 waits: .*(disk has less than|no space left)/i);
  expect(text).not.toContain("attempt failed");

  await rm(join(disk, "filler"));
  expect((await world.run()).text).toMatch(/Run finished\.\*\* 1 draft PR \(B-1\)\. Spent/);
  await expectOneDraft(world, post);
  expect(world.calls("diagnose")).toHaveLength(1);
});

test("rule 18: a project test that forks, eats memory, hangs or prints without end is stopped, and the bot goes on", async () => {
  const world = await openWorld({
    settings: {
      project: { test: "[ ! -e test/fix.sh ] || bash test/fix.sh", testTimeoutSeconds: 5 },
      sandbox: { processes: 30, memoryMB: 40 },
    },
  });
  const { roles, discord, bot } = world;
  const testing = (script: string) =>
    writer({
      test: { path: "test/fix.sh", content: `[ -e src/mended.js ] || exit 1\n${script}\n` },
      newFiles: [{ path: "src/mended.js", content: "export const mended = true;\n" }],
    });
  roles.diagnose = diagnoser({ reproduction: "exit 42" });
  roles.write = rounds(
    testing("for n in {1..60}; do sleep 600 & done; wait"),
    testing("head -c 200M /dev/zero | tail | sleep 600"),
    testing("tail -f /dev/null"),
    testing("yes"),
    testing("true"),
  );
  const post = await world.report(shields.report);

  const firstRun = world.run();
  await world.eventually(() => world.calls("write").length === 3);
  await world.hears(discord.post(world.player, world.forums.questions, docking.title, docking.body), /./);
  expect((await firstRun).text).toMatch(/1 attempt failed \(B-1\)/);
  expect((await world.run()).text).toMatch(/1 draft PR \(B-1\)/);

  const [, forked, ate, hung, printed] = world.calls("write").map(({ text }) => text);
  expect(forked).toContain("it ran more than 30 processes");
  expect(ate).toContain("it used more than 40 MB");
  expect(hung).toMatch(/still-red/);
  expect(printed).toContain("it ran for more than 5 s");
  expect(printed.length).toBeLessThan(20_000);
  expect(descendants(bot.pid).filter(({ command }) => /^(sleep|tail|yes)\0/.test(command))).toEqual([]);
  await expectOneDraft(world, post);
});
