import { once } from "node:events";
import { milliseconds } from "../config/duration.ts";
import { loadConfig } from "../config/load.ts";
import type { Settings } from "../config/settings.ts";
import { whole } from "../config/values.ts";
import { trySandbox } from "../doctor/sandbox.ts";
import { readOnlyRemote } from "../github/remote.ts";
import { openWorkbench, type Workbench } from "../jobs/workbench.ts";
import { forgetTranscripts } from "../model/transcripts.ts";
import { interruption } from "../platform/interruption.ts";
import { createLog } from "../platform/log.ts";
import { UserError } from "../platform/user-error.ts";
import { openStore } from "../store/store.ts";

const tidyMs = 600_000;

export default async function worker(options: { config?: string; workers?: string }): Promise<void> {
  const { settings, secrets } = loadConfig(options.config, ["github", "project"]);
  if (!secrets.DATABASE_URL) {
    throw new UserError(
      "DATABASE_URL is not set. A runner takes its jobs from the PostgreSQL server that the bot uses.",
    );
  }
  const workers = whole.safeParse(options.workers ?? settings.workers).data;
  if (!workers) throw new UserError("A runner needs at least one worker. Pass a whole number, such as --workers 2.");
  settings.workers = workers;
  // A runner without a sandbox would take jobs away from those that have one (rule 18).
  await trySandbox(settings);

  const log = createLog(settings, secrets);
  const remote = readOnlyRemote(settings, secrets.GITHUB_TOKEN);
  const store = await openStore(settings, secrets);
  try {
    const stopped = once(interruption(), "abort");
    const bench = await openWorkbench({ settings, secrets, store, remote, log, holder: "worker" });
    log.info({ workers }, "runner ready");
    const tidyUp = (): Promise<void> => tidy(bench, settings).catch((err) => log.warn({ err }, "could not tidy up"));
    const timer = setInterval(tidyUp, tidyMs);
    await Promise.all([tidyUp(), stopped]);
    clearInterval(timer);
    await bench.close();
    log.info("runner stopped");
  } finally {
    await store.close();
  }
}

/** The bot's housekeeping cannot reach this machine's files. */
async function tidy({ workshop }: Workbench, { dataDir, retention }: Settings): Promise<void> {
  await workshop.checkouts.sweep();
  await forgetTranscripts(dataDir, { before: new Date(Date.now() - milliseconds(retention)) });
}
