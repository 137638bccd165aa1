import { once } from "node:events";
import { createWriteStream, existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { loadConfig } from "../config/load.ts";
import { count } from "../platform/text.ts";
import { UserError } from "../platform/user-error.ts";
import { writeBackup } from "../store/backup.ts";
import { causeOf } from "../store/errors.ts";
import { openStore } from "../store/store.ts";

export default async function backup(options: { config?: string }, file: string): Promise<void> {
  const { settings, secrets } = loadConfig(options.config);
  if (existsSync(file)) throw new UserError(`${file} already exists. Choose another name, or remove it first.`);
  if (!secrets.DATABASE_URL && !existsSync(join(settings.dataDir, "db"))) {
    throw new UserError(`There is no database in ${settings.dataDir}. Pass the bot's --config, or set DATABASE_URL.`);
  }
  const store = await openStore(settings, secrets);
  // The file gets its name only once it is whole and on the disk.
  const draft = `${file}.${process.pid}.unfinished`;
  try {
    const out = createWriteStream(draft, { flags: "wx", mode: 0o600, flush: true });
    await once(out, "open");
    const rows = await writeBackup(store.db, out);
    await rename(draft, file);
    console.log(`Backed up ${count(rows, "row")} to ${file}. It holds players' text, so keep it private.`);
  } catch (error) {
    throw new UserError(`Could not write ${file}: ${causeOf(error)}. Check the folder and its free space.`);
  } finally {
    await store.close();
    await rm(draft, { force: true });
  }
}
