import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { bash, finish, turns } from "../demo/script/agents.ts";
import { memoryMeter } from "../src/model/meter.ts";
import { Checkouts } from "../src/proof/checkouts.ts";
import { type Task, WorkerPool } from "../src/worker/pool.ts";
import { write } from "../src/workshop/write.ts";
import { type Figures, median, memoryMB, repeat } from "./figures.ts";
import { orderFor, type Project, withProject, writeFiles } from "./project.ts";

const commands = ["ls", "cat ship.js", "grep -n slots ship.js", "sed -i s/1/2/ ship.js", "cat ship.js"];
const handIn = { outcome: "done", title: "Add a slot", symptom: "One slot.", cause: "A typo.", change: "Two slots." };
const script = turns(...commands.map((command) => bash(command)), finish(handIn));
const order = orderFor("The ship has one slot", "The ship has one slot; it should have two.");
const spareStartMs = 500;

type Run = Record<"firstRequestMs" | "sixTurnsMs" | "peakMB" | "firstRequestBytes", number>;

class TimedPool extends WorkerPool {
  began = 0;
  ended = 0;

  override async run<T>(task: Task<T>): Promise<{ result: T; patch: string }> {
    this.began = performance.now();
    const done = await super.run(task);
    this.ended = performance.now();
    return done;
  }
}

/** The real writer, in the real pool and sandbox, on six turns with an instant model. */
export function worker(): Promise<Figures> {
  const fill = (repo: string): void => writeFiles(repo, { "ship.js": "export const slots = 1;\n" });
  return withProject({ fill, project: { test: "node --test" }, script }, async (project) => {
    const warm = await fiveRuns(project, project.settings.workers);
    // With no workers of its own, a pool keeps no spare process.
    const cold = await fiveRuns(project, 0);
    return { ...warm, firstRequestColdMs: cold.firstRequestMs, sixTurnsColdMs: cold.sixTurnsMs };
  });
}

async function fiveRuns(project: Project, workers: number): Promise<Run> {
  const pool = new TimedPool(project.model, { ...project.settings, workers });
  // The first run warms the disk cache.
  const [, ...runs] = await repeat(6, () => sixTurns(project, pool)).finally(() => pool.close());
  const middle = (key: keyof Run): number => median(runs.map((run) => run[key]));
  return {
    firstRequestMs: middle("firstRequestMs"),
    sixTurnsMs: middle("sixTurnsMs"),
    peakMB: middle("peakMB"),
    firstRequestBytes: middle("firstRequestBytes"),
  };
}

async function sixTurns({ settings, repository, base, api }: Project, pool: TimedPool): Promise<Run> {
  await sleep(spareStartMs);
  const asked: { at: number; body: object; seen: string[] }[] = [];
  let peakMB = 0;
  api.script = (request) => {
    asked.push({ at: performance.now(), body: request.body, seen: request.lastResults });
    if (request.turn === commands.length) peakMB = largestChildMB();
    return script(request);
  };
  const job = {
    settings,
    pool,
    base,
    checkouts: new Checkouts(repository, settings),
    controls: { meter: memoryMeter(5) },
  };
  const { patch } = await write(job, order, { patch: null, sentBack: null });

  const [first] = asked;
  assert.ok(first && asked.length === 6, `The task took ${asked.length} turns, not six.`);
  assert.match(String(asked.at(-1)?.seen), /slots = 2/, "The model never saw its edit.");
  assert.match(patch, /^\+export const slots = 2;/m, "The worker did not hand in the edit.");
  const firstRequestBytes = Buffer.byteLength(JSON.stringify(first.body));
  return { firstRequestMs: first.at - pool.began, sixTurnsMs: pool.ended - pool.began, peakMB, firstRequestBytes };
}

function largestChildMB(): number {
  const children = readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").trim().split(" ");
  return Math.max(...children.map((pid) => memoryMB(Number(pid), "VmHWM")));
}
