import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Writable } from "node:stream";
import { gunzipSync, gzipSync } from "node:zlib";
import { sql } from "drizzle-orm";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../src/platform/package-path.ts";
import { writeBackup } from "../../src/store/backup.ts";
import { tables } from "../../src/store/backup-format.ts";
import { marks, spend } from "../../src/store/schema.ts";
import { type Db, openStore } from "../../src/store/store.ts";
import { scratchDir, storeConfig } from "../support/stores.ts";

type Config = Awaited<ReturnType<typeof storeConfig>>;

function bugbot({ settings, secrets }: Config, ...args: string[]) {
  writeFileSync(join(settings.dataDir, "bugbot.yaml"), "dataDir: .");
  const options = { cwd: settings.dataDir, env: secrets, extendEnv: false, reject: false };
  return execa(process.execPath, [packagePath("dist/src/cli/main.js"), ...args], options);
}

async function using<T>({ settings, secrets }: Config, work: (db: Db) => Promise<T>): Promise<T> {
  const store = await openStore(settings, secrets);
  return work(store.db).finally(store.close);
}

const awkward: Record<string, string> = {
  text: `' "q" \\n \n\r\t\u2028 é😀 {NULL}, ' || n`,
  jsonb: `(case when n = 1 then 'null' else '{"big": 12345678901234567890.5, "s": "\\\\u0000\\n"}' end)::jsonb`,
  "double precision": "0.1::float8 + 0.2::float8",
  "timestamp with time zone": "'2027-01-02 03:04:05.678901+00'",
  boolean: "n % 2 = 0",
};

/** 45 rows in every table, with every column filled, or NULL in each third row where it may be. */
async function fill(db: Db) {
  for (const { table, columns } of tables()) {
    const given = columns.filter((column) => column.getSQLType() !== "serial");
    const values = given.map((column) => {
      const value = `(${awkward[column.getSQLType()] ?? "n"})::${column.getSQLType()}`;
      return column.notNull ? value : `case when n % 3 > 0 then ${value} end`;
    });
    const names = given.map(({ name }) => `"${name}"`);
    await db.execute(sql`insert into ${table} ${sql.raw(`(${names}) select ${values} from generate_series(1, 45) n`)}`);
  }
}

async function contents(db: Db) {
  return db.transaction(async (tx) => {
    await tx.execute(sql`set local timezone = 'UTC'`);
    const all: Record<string, unknown[]> = {};
    for (const { name, table } of tables()) {
      all[name] = (await tx.select({ row: sql`${table}::text` }).from(table)).map(({ row }) => row).sort();
    }
    return all;
  });
}

test("a store moves from embedded to PostgreSQL and back with nothing lost, and old ids stay used", async () => {
  const [first, shared, last] = [
    await storeConfig("embedded"),
    await storeConfig("postgres"),
    await storeConfig("embedded"),
  ];
  const before = await using(first, async (db) => {
    await fill(db);
    await db.insert(marks).values({ name: "large", value: "😀".repeat(700_000) });
    await db.delete(spend).where(sql`id > 40`);
    return contents(db);
  });
  const rows = Object.values(before).flat().length;
  const folder = await scratchDir();
  for (const [from, to, name] of [
    [first, shared, "out"],
    [shared, last, "back"],
  ] as const) {
    const file = join(folder, name);
    expect((await bugbot(from, "backup", file)).stdout).toContain(`Backed up ${rows} rows`);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect((await bugbot(to, "restore", file)).stdout).toContain(`Restored ${rows} rows`);
    expect(await using(to, contents)).toEqual(before);
  }
  expect(readdirSync(folder)).toEqual(["back", "out"]);
  const next = await using(last, (db) => db.insert(spend).values({ role: "write", usd: 1 }).returning());
  expect(next[0]?.id).toBe(46);
});

test("a backup is one moment, whatever the bot writes meanwhile", async () => {
  const config = await storeConfig("postgres");
  const store = await openStore(config.settings, config.secrets);
  onTestFinished(store.close);
  await fill(store.db);
  // The backup waits for its last table, while the rows in that table change.
  const { table } = tables().at(-1) as ReturnType<typeof tables>[number];
  let rows: Promise<number> | undefined;
  await store.db.transaction(async (tx) => {
    await tx.execute(sql`lock table ${table}`);
    rows = writeBackup(store.db, new Writable({ write: (_chunk, _encoding, done) => done() }));
    const waiting = () => tx.$count(sql`pg_locks`, sql`not granted and pg_backend_pid() = any(pg_blocking_pids(pid))`);
    await expect.poll(waiting, { timeout: 60_000 }).toBe(1);
    await tx.delete(table);
  });
  expect(await rows).toBe(tables().length * 45);
});

test("restore refuses a used database and a cut, foreign or newer file, and leaves nothing behind", async () => {
  const [used, empty] = [await storeConfig("postgres"), await storeConfig("postgres")];
  await using(used, fill);
  const file = join(await scratchDir(), "backup");
  await bugbot(used, "backup", file);
  const whole = readFileSync(file);
  const text = gunzipSync(whole).toString();
  expect((await bugbot(used, "backup", file)).stderr).toContain("already exists");
  expect((await bugbot(used, "restore", file)).stderr).toContain("The database is not empty");

  for (const [bytes, message] of [
    [whole.subarray(0, -4), "not a whole bugbot backup"],
    [gzipSync(text.replace('"end"\n', "")), "stops before its end mark"],
    [Buffer.from("dataDir: ."), "not a whole bugbot backup"],
    [gzipSync(text.replace('"bugbotBackup":1', '"bugbotBackup":2')), "A newer version"],
    [gzipSync(text.replace('"usd"', '"eur"')), '"spend.eur"'],
  ] as const) {
    writeFileSync(file, bytes);
    expect(await bugbot(empty, "restore", file)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(message),
    });
  }
  expect(Object.values(await using(empty, contents)).flat()).toEqual([]);
});

test("backup refuses a folder with no database, and does not make one", async () => {
  const config = { ...(await storeConfig("postgres")), secrets: {} };
  expect((await bugbot(config, "backup", "file")).stderr).toContain("There is no database in");
  expect(existsSync(join(config.settings.dataDir, "db"))).toBe(false);
});
