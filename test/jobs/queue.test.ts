import { eq, sql } from "drizzle-orm";
import { pino } from "pino";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { JobQueue, QueueClosed } from "../../src/jobs/queue.ts";
import { type RunnerOptions, startRunner } from "../../src/jobs/runner.ts";
import { spent } from "../../src/spend/meter.ts";
import { jobs, runs } from "../../src/store/schema.ts";
import { openStore, type Store } from "../../src/store/store.ts";
import type { Order, Result } from "../../src/workshop/workshop.ts";
import { startScript } from "../support/child.ts";
import { drivers, storeConfig } from "../support/stores.ts";

const forever = new AbortController().signal;
const green = (detail: string): Result => ({ type: "baseline", green: true, detail });
const job = (id: string, runId = "r1") => ({ id, ticketId: 7, runId, order: { task: "diagnose", base: id } as Order });
const until = <T>(condition: () => T | Promise<T>) => vi.waitUntil(condition, { timeout: 60_000, interval: 20 });
const beat = () => vi.advanceTimersByTime(5000);

describe.for(drivers)("%s", (driver) => {
  let config: Awaited<ReturnType<typeof storeConfig>>;
  let store: Store;
  beforeAll(async () => {
    config = await storeConfig(driver);
    store = await openStore(config.settings, config.secrets);
  });
  afterAll(() => store.close());
  beforeEach(async () => {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    await store.db.delete(jobs);
  });
  afterEach(() => void vi.useRealTimers());

  async function openQueue() {
    const queue = await JobQueue.open(store);
    onTestFinished(() => queue.close());
    return queue;
  }

  /** A runner whose jobs end when the test says so. */
  async function runner(queue: JobQueue, options: Partial<RunnerOptions> = {}) {
    type Call = Parameters<RunnerOptions["carryOut"]>[1] & { order: Order; end(result: Result): void };
    const calls: Call[] = [];
    const logged: string[] = [];
    const started = await startRunner({
      queue,
      store,
      settings: config.settings,
      slots: 1,
      log: pino({}, { write: (line) => logged.push(JSON.parse(line).msg) }),
      carryOut: (order, given) =>
        new Promise((end, reject) => {
          calls.push({ ...given, order, end });
          given.signal?.addEventListener("abort", reject);
        }),
      ...options,
    });
    const close = () => started.close();
    onTestFinished(close);
    return { calls, logged, close, call: (nth: number) => until(() => calls[nth]) };
  }
  const stateOf = async (id: string) => (await store.db.select().from(jobs).where(eq(jobs.id, id)))[0]?.state;
  const expireLeases = () => store.db.update(jobs).set({ heartbeatAt: sql`now() - interval '50 seconds'` });

  test("jobs run in order, as many at once as there are slots, and spend against their ticket and run", async () => {
    await store.db
      .insert(runs)
      .values({ id: "r1", kind: "run", startedBy: "1", deadline: new Date("2999"), budget: 9 });
    const queue = await openQueue();
    const { calls, call } = await runner(queue, { slots: 3 });
    const results = Promise.all([..."abcd"].map((id) => queue.submit(job(id), forever)));
    await call(2);
    await until(() => stateOf("d"));
    expect(calls.map(({ order }) => order.base)).toEqual([..."abc"]);

    await (await call(0)).meter.reserve("write", 2);
    expect([await spent(store.db, { ticketId: 7 }), await spent(store.db, { runId: "r1" })]).toEqual([2, 2]);
    for (const nth of [0, 1, 2, 3]) (await call(nth)).end(green(`${nth}`));
    expect(await results).toEqual([..."0123"].map(green));
  });

  test("NUL and lone surrogates are replaced in output, but patches come back exactly", async () => {
    const patch = 'a\0b\ud800 \\u0000 "q" \r\n\u2400😀\udfff';
    const queue = await openQueue();
    const { call } = await runner(queue);
    const order = { task: "fix", base: "b", fix: { previousPatch: patch } } as Order;
    const result = queue.submit({ ...job("a"), order }, forever);
    expect((await call(0)).order).toEqual(order);
    (await call(0)).end({ type: "attempt", attempt: { outcome: "over-cap", detail: "x\0\ud800", patch } } as Result);
    expect(await result).toEqual({ type: "attempt", attempt: { outcome: "over-cap", detail: "x␀\ufffd", patch } });
    expect(await queue.result("a")).toEqual(await result);
  });

  test("a finished job is not run again, but an interrupted or cancelled one is, under the new run", async () => {
    const queue = await openQueue();
    const { calls, call } = await runner(queue);
    const interrupted = queue.submit(job("a"), forever);
    (await call(0)).end({ type: "interrupted", reason: "model-down", detail: "" });
    expect((await interrupted).type).toBe("interrupted");

    const stop = new AbortController();
    const cancelled = queue.submit(job("a", "r2"), stop.signal);
    await call(1);
    stop.abort(new Error("stopped"));
    await expect(cancelled).rejects.toThrow("stopped");
    expect(calls[1]?.signal?.aborted).toBe(true);
    expect(await queue.result("a")).toBeNull();

    const third = queue.submit(job("a", "r3"), forever);
    (await call(2)).end(green("at last"));
    expect([await third, await queue.submit(job("a", "r4"), forever)]).toEqual([green("at last"), green("at last")]);
    expect(await store.db.select({ runId: jobs.runId }).from(jobs)).toEqual([{ runId: "r3" }]);
    expect(calls).toHaveLength(3);
  });

  test("after a shutdown, and with pg-boss dropped, the run's jobs go on and other runs' are cancelled", async () => {
    const before = await openQueue();
    const first = await runner(before);
    const left = Promise.allSettled([job("a"), job("b", "old")].map((each) => before.submit(each, forever)));
    await first.call(0);
    await until(() => stateOf("b"));
    await first.close();
    await before.close();
    expect(await left).toMatchObject([{ reason: expect.any(QueueClosed) }, { reason: expect.any(QueueClosed) }]);
    await store.executeSql("drop schema pgboss cascade");

    const after = await openQueue();
    await after.cancelOutside("r1");
    const joined = after.submit(job("a"), forever);
    (await (await runner(after)).call(0)).end(green("again"));
    expect(await joined).toEqual(green("again"));
    expect(await stateOf("b")).toBe("cancelled");
  });

  test("a silent runner's job goes to another, and its late result is ignored", async () => {
    const queue = await openQueue();
    const result = queue.submit(job("a"), forever);
    const silent = await runner(queue, { holder: "worker" });
    const late = await silent.call(0);
    vi.clearAllTimers();
    const other = await runner(queue, { holder: "worker" });
    await expireLeases();
    beat();
    const again = await other.call(0);
    late.end(green("late"));
    await until(() => silent.logged.includes("job finished after its lease had gone"));
    again.end(green("in time"));
    expect(await result).toEqual(green("in time"));
  });

  test("a working runner keeps its lease, and stops when another process cancels its job", async () => {
    const queue = await openQueue();
    const stop = new AbortController();
    const result = queue.submit(job("a"), stop.signal);
    await until(() => stateOf("a"));
    const { calls, call } = await runner(await openQueue(), { holder: "worker" });
    const { signal } = await call(0);
    await expireLeases();
    beat();
    await until(() => store.db.$count(jobs, sql`${jobs.heartbeatAt} > now() - interval '30 seconds'`));
    expect([calls.length, signal?.aborted]).toEqual([1, false]);
    stop.abort();
    await expect(result).rejects.toThrow("aborted");
    beat();
    await until(() => signal?.aborted);
  });

  test("a fault in the runner's own machine is not a failed fix", async () => {
    const queue = await openQueue();
    await runner(queue, { carryOut: () => Promise.reject(new Error("disk full")) });
    expect(await queue.submit(job("a"), forever)).toEqual({
      type: "interrupted",
      reason: "machine",
      detail: "disk full",
    });
  });

  // A shared server's log also moves for other databases.
  test.runIf(driver === "embedded")("an idle runner writes nothing", async () => {
    const nextWrite = async () => (await store.executeSql("select pg_current_wal_insert_lsn()::text")).rows;
    const queue = await openQueue();
    const idle = await runner(queue);
    const before = await nextWrite();
    beat();
    await idle.close();
    expect(await nextWrite()).toEqual(before);
    expect(idle.logged).toEqual([]);
  });
});

test("a restarted bot takes its own job up at once, and the third death makes it a failed attempt", async () => {
  const config = await storeConfig("postgres");
  const store = await openStore(config.settings, config.secrets);
  const queue = await JobQueue.open(store);
  onTestFinished(() => queue.close().then(store.close));
  const result = queue.submit(job("a"), forever);
  const bot = () => runnerProcess(config, "bot", `() => process.kill(process.pid, "SIGKILL")`);
  for (let deaths = 0; deaths < 3; deaths++) await bot().output();
  expect(await queue.result("a")).toBeNull();
  bot();
  expect(await result).toMatchObject({ attempt: { outcome: "failed", detail: expect.stringContaining("3 runners") } });
});

test("two runners finish twenty jobs exactly once each, with one of them killed half-way", async () => {
  const config = await storeConfig("postgres");
  const store = await openStore(config.settings, config.secrets);
  const queue = await JobQueue.open(store);
  onTestFinished(() => queue.close().then(store.close));
  const ids = Array.from({ length: 20 }, (_, nth) => `${nth}`);
  const results = Promise.all(ids.map((id) => queue.submit(job(id), forever)));
  const doomed = runnerProcess(
    config,
    "worker",
    `async ({ base }) => base < 10 ? { type: "baseline", green: true, detail: "first" } : new Promise(() => console.log("stuck on " + base))`,
  );
  await doomed.prints("stuck on 11");
  await doomed.kill();
  await store.db.update(jobs).set({ heartbeatAt: sql`now() - interval '50 seconds'` });
  runnerProcess(config, "worker", `async () => ({ type: "baseline", green: true, detail: "second" })`);
  expect(await results).toEqual(ids.map((id) => green(Number(id) < 10 ? "first" : "second")));
});

function runnerProcess(config: object, holder: string, carryOut: string) {
  return startScript(
    `const { openStore } = await import("./dist/src/store/store.js");
    const { JobQueue } = await import("./dist/src/jobs/queue.js");
    const { startRunner } = await import("./dist/src/jobs/runner.js");
    const { pino } = await import("pino");
    const store = await openStore(input.settings, input.secrets);
    const queue = await JobQueue.open(store);
    await startRunner({ ...input, store, queue, slots: 2, carryOut: ${carryOut}, log: pino({ level: "silent" }) });`,
    { ...config, holder },
  );
}
