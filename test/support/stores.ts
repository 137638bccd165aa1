import { createHash, randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { cp, mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import postgres from "postgres";
import { inject } from "vitest";
import { parseSettings } from "../../src/config/load.ts";
import { packagePath } from "../../src/platform/package-path.ts";
import { openStore } from "../../src/store/store.ts";

/** An empty folder that is removed when the test run ends. */
export function scratchDir(): Promise<string> {
  return mkdtemp(join(inject("scratch"), "d"));
}

/** Creating an embedded database takes seconds, so one is kept for each set of migrations and version of PGlite. */
async function template(): Promise<string> {
  const inputs = ["migrations/meta/_journal.json", "node_modules/@electric-sql/pglite/package.json"];
  const key = createHash("sha256").update(inputs.map((file) => readFileSync(packagePath(file))).join());
  const cache = packagePath("node_modules/.cache/bugbot");
  const folder = join(cache, key.digest("hex").slice(0, 16));
  if (existsSync(folder)) return folder;

  await mkdir(cache, { recursive: true });
  const dataDir = await mkdtemp(join(cache, "new-"));
  await (await openStore({ ...parseSettings("", "bugbot.yaml"), dataDir }, {})).close();
  await rename(join(dataDir, "db"), folder).catch((error) => {
    // Another test file may have got there first.
    if (!existsSync(folder)) throw error;
  });
  await rm(dataDir, { recursive: true });
  return folder;
}

/** A fresh data folder that holds a ready, migrated database. */
export async function embeddedDataDir(): Promise<string> {
  const dataDir = await scratchDir();
  await cp(await template(), join(dataDir, "db"), { recursive: true });
  return dataDir;
}

/** A fresh, empty database on the server that the test run started. */
export async function postgresUrl(): Promise<string> {
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  const admin = postgres(inject("postgres"), { max: 1 });
  await admin.unsafe(`create database ${name} template template0`).finally(() => admin.end());
  return inject("postgres").replace(/postgres$/, name);
}

export const drivers = ["embedded", "postgres"] as const;

/** Settings and secrets that lead to a fresh store. */
export async function storeConfig(driver: (typeof drivers)[number], yaml = "") {
  const dataDir = await (driver === "embedded" ? embeddedDataDir() : scratchDir());
  const secrets = driver === "embedded" ? {} : { DATABASE_URL: await postgresUrl() };
  return { settings: { ...parseSettings(yaml, join(dataDir, "bugbot.yaml")), dataDir }, secrets };
}
