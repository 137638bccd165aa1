import { open } from "node:fs/promises";
import { loadConfig } from "../config/load.ts";
import { count } from "../platform/text.ts";
import { messageOf, UserError } from "../platform/user-error.ts";
import { causeOf } from "../store/errors.ts";
import { restoreBackup } from "../store/restore.ts";
import { openStore } from "../store/store.ts";

export default async function restore(options: { config?: string }, file: string): Promise<void> {
  const { settings, secrets } = loadConfig(options.config);
  const backup = await open(file).catch((error: unknown): never => {
    throw new UserError(`Cannot read ${file}: ${messageOf(error)}. Name a file that \`bugbot backup\` wrote.`);
  });
  const store = await openStore(settings, secrets);
  try {
    const rows = await restoreBackup(store.db, backup.createReadStream());
    const target = store.embedded ? settings.dataDir : "the database at DATABASE_URL";
    console.log(`Restored ${count(rows, "row")} into ${target}.`);
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(`Nothing was restored: ${causeOf(error)}. Check that ${file} is an undamaged bugbot backup.`);
  } finally {
    await store.close();
    await backup.close();
  }
}
