import fs from "node:fs";
import { join } from "node:path";
import { eq, sql } from "drizzle-orm";
import postgres from "postgres";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { UserError } from "../../src/platform/user-error.ts";
import { lockFolder } from "../../src/store/folder-lock.ts";
import { jobs, marks } from "../../src/store/schema.ts";
import { openStore } from "../../src/store/store.ts";
import { startScript } from "../support/child.ts";
import { startPostgres } from "../support/postgres-server.ts";
import { drivers, scratchDir, storeConfig } from "../support/stores.ts";

async function open({ settings, secrets }: Awaited<ReturnType<typeof storeConfig>>) {
  const store = await openStore(settings, secrets);
  onTestFinished(() => store.close());
  return store;
}
const opening = `
  const { openStore } = await import("./dist/src/store/store.js");
  const store = await openStore(input.settings, input.secrets);`;
const patiently = { timeout: 60_000, interval: 20 };

test.for(drivers)(
  "%s: JSON is stored as JSON and comes back the same, and a failed transaction leaves nothing",
  async (driver) => {
    const { db } = await open(await storeConfig(driver));
    const values = [{ a: [1.5, null, { b: "é😀\\\"'" }], json: '{"x":1}' }, [], [{ a: 1 }, "2"], ["a"], {}];
    await db.insert(jobs).values(values.map((order, id) => ({ id: `${id}`, ticketId: 0, runId: "r", order })));
    const rows = await db
      .select({ order: jobs.order, type: sql`jsonb_typeof(${jobs.order})` })
      .from(jobs)
      .orderBy(jobs.id);
    expect(rows).toEqual(values.map((order) => ({ order, type: Array.isArray(order) ? "array" : "object" })));

    const failing = db.transaction(async (tx) => {
      await tx.delete(jobs);
      throw new Error("changed my mind");
    });
    await expect(failing).rejects.toThrow("changed my mind");
    expect(await db.$count(jobs)).toBe(values.length);
  },
);

describe("the embedded store", () => {
  test("is created whole and private, and syncs each commit but no read", async () => {
    const config = await storeConfig("embedded");
    const dataDir = join(await scratchDir(), "a long name, ".repeat(10));
    fs.mkdirSync(join(dataDir, "db-unfinished-crashed"), { recursive: true });
    const { db } = await open({ ...config, settings: { ...config.settings, dataDir } });
    expect(fs.readdirSync(dataDir)).toEqual(["db", "lock"]);
    expect(fs.statSync(join(dataDir, "db")).mode & 0o777).toBe(0o700);

    const fsync = vi.spyOn(fs, "fsyncSync");
    onTestFinished(() => fsync.mockRestore());
    for (const name of "abcde") {
      fsync.mockClear();
      await db.insert(marks).values({ name, value: "" });
      expect(fsync).toHaveBeenCalled();
    }
    fsync.mockClear();
    await db.select().from(marks);
    expect(fsync).not.toHaveBeenCalled();
  });

  test("refuses a second process, and opens with every commit straight after kill -9", async () => {
    const config = await storeConfig("embedded");
    const bot = startScript(
      `${opening}
      await store.executeSql("insert into marks (name, value) values ('kept', 'yes')");
      console.log("committed");
      setInterval(() => {}, 1000);`,
      config,
    );
    await bot.prints("committed");
    await expect(open(config)).rejects.toThrow(/Another bugbot process is using the database.*Stop it first/);
    await bot.kill();
    expect(await (await open(config)).db.select().from(marks)).toEqual([{ name: "kept", value: "yes" }]);
  });

  test("is never locked by two contenders at once", async () => {
    const dataDir = await scratchDir();
    for (let round = 0; round < 10; round++) {
      const tries = await Promise.allSettled([1, 2, 3].map(() => lockFolder(dataDir)));
      const winners = tries.filter((each) => each.status === "fulfilled");
      expect(winners.length).toBeLessThan(2);
      await winners[0]?.value();
    }
    await (await lockFolder(dataDir))();
  });
});

describe("the PostgreSQL store", () => {
  test("is migrated once when several start together, and PGlite stays unloaded", async () => {
    const config = await storeConfig("postgres");
    const alone = startScript(
      `
      const { register } = await import("node:module");
      register("data:text/javascript," + encodeURIComponent(
        "export const resolve = (name, ...rest) => { if (/pglite/.test(name)) throw new Error(name); return rest[1](name, rest[0]) }"));
      ${opening}
      await store.close();
      console.log("done");`,
      config,
    );
    const stores = await Promise.all([1, 2, 3, 4].map(() => open(config)));
    for (const { db } of stores) expect(await db.$count(marks)).toBe(0);
    expect(await alone.output()).toBe("done\n");
  });

  test("names a bad DATABASE_URL without showing its password", async () => {
    const { settings, secrets } = await storeConfig("postgres");
    const wrong = secrets.DATABASE_URL?.replace(/:[\w-]+@/, ":hunter2@");
    const error = await openStore(settings, { DATABASE_URL: wrong }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UserError);
    expect(error.message).toMatch(/DATABASE_URL: password authentication failed/);
    expect(error.message).not.toContain("hunter2");
    await expect(openStore(settings, { DATABASE_URL: "bugbot.db" })).rejects.toThrow("must look like postgres://");
  });

  test("a second bot waits as a standby, and leads once the first is killed", async () => {
    const config = await storeConfig("postgres");
    const first = startScript(`${opening} await store.lead({}); console.log("leading");`, config);
    await first.prints("leading");
    const [onWaiting, led] = [vi.fn(), vi.fn()];
    const leading = (await open(config)).lead({ onWaiting, onLost() {} }).then(led);
    await vi.waitUntil(() => onWaiting.mock.calls.length, patiently);
    expect(led).not.toHaveBeenCalled();
    await first.kill();
    await leading;
    expect(onWaiting).toHaveBeenCalledOnce();
  });

  test("the pool and the lead survive a restart of the server, but not losing the lock to another", async () => {
    const server = await startPostgres();
    onTestFinished(() => server.close());
    const store = await open({ ...(await storeConfig("postgres")), secrets: { DATABASE_URL: server.url } });
    const onLost = vi.fn();
    await store.lead({ onWaiting() {}, onLost });
    await store.db.insert(marks).values({ name: "before", value: "" });

    await server.stop();
    await server.start();
    expect(await store.db.$count(marks, eq(marks.name, "before"))).toBe(1);
    const rival = postgres(server.url, { max: 2 });
    onTestFinished(() => rival.end({ timeout: 0 }));
    const locks = () =>
      rival`select pid, objid, granted from pg_locks where locktype = 'advisory' order by granted desc`;
    const held = await vi.waitUntil(async () => (await locks())[0], patiently);
    expect(onLost).not.toHaveBeenCalled();

    const next = await rival.reserve();
    const queued = next`select pg_advisory_lock(${held.objid})`.execute();
    await vi.waitUntil(async () => (await locks()).length === 2, patiently);
    await rival`select pg_terminate_backend(${held.pid})`;
    await queued;
    await vi.waitUntil(() => onLost.mock.calls.length, patiently);
  });
});
