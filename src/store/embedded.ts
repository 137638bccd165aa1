import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, open, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { packagePath } from "../platform/package-path.ts";
import { UserError } from "../platform/user-error.ts";
import { causeOf } from "./errors.ts";
import { lockFolder } from "./folder-lock.ts";
import { startPglite } from "./pglite.ts";
import type { Store } from "./store.ts";

const upkeepMs = 3_600_000;
const unfinished = "db-unfinished-";

export async function openEmbedded(dataDir: string): Promise<Store> {
  const folder = join(dataDir, "db");
  let unlock: (() => Promise<void>) | undefined;
  try {
    await mkdir(dataDir, { recursive: true, mode: 0o700 });
    unlock = await lockFolder(dataDir);
    if (!existsSync(folder)) await createFolder(dataDir, folder);
    return await serve(folder, unlock);
  } catch (error) {
    await unlock?.();
    if (error instanceof UserError) throw error;
    throw new UserError(
      `Cannot open the database in ${folder}: ${causeOf(error)}\nCheck that you can write there and that the disk has room. If the folder is damaged, move it away and run \`bugbot restore\`.`,
    );
  }
}

/** The folder gets its name only once it is whole, so a crash during the first start leaves nothing half made. */
async function createFolder(dataDir: string, folder: string): Promise<void> {
  for (const name of await readdir(dataDir)) {
    if (name.startsWith(unfinished)) await rm(join(dataDir, name), { recursive: true, force: true, maxRetries: 3 });
  }
  const draft = await mkdtemp(join(dataDir, unfinished));
  await promisify(execFile)(process.execPath, [packagePath("dist/src/store/create-folder.js"), draft], { env: {} });
  await rename(draft, folder);
  const parent = await open(dataDir);
  await parent.sync().finally(() => parent.close());
}

async function serve(folder: string, unlock: () => Promise<void>): Promise<Store> {
  const { client, db } = await startPglite(folder);

  // PGlite has no background processes. Left alone, its dead rows and its write-ahead log would only grow.
  const upkeep = setInterval(async (): Promise<void> => {
    try {
      await client.exec("vacuum (analyze)");
      await client.exec("checkpoint");
    } catch (error) {
      process.emitWarning(`The database's upkeep failed, and will be tried again: ${causeOf(error)}`);
    }
  }, upkeepMs).unref();

  return {
    db,
    embedded: true,
    executeSql: async (text: string, values?: unknown[]): Promise<{ rows: unknown[] }> => {
      if (values) return client.query(text, values);
      return { rows: (await client.exec(text)).flatMap((result) => result.rows) };
    },
    // Holding the folder's lock is leading.
    lead: async (): Promise<void> => {},
    close: async (): Promise<void> => {
      clearInterval(upkeep);
      if (client.ready) await client.close();
      await unlock();
    },
  };
}
