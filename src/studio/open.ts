import { EventEmitter } from "node:events";
import type { Logger } from "pino";
import type { Config } from "../config/load.ts";
import { GitHub } from "../github/github.ts";
import { openWorkbench, type Workbench } from "../jobs/workbench.ts";
import { unfinishedRun } from "../runs/runs.ts";
import { Marks } from "../store/marks.ts";
import type { Store } from "../store/store.ts";
import { Ledger } from "../tickets/ledger.ts";
import type { Changes, Community, Studio } from "./studio.ts";

export interface OpenStudio {
  studio: Studio;
  workbench: Workbench;
}

/** Assembles the pipeline on a store that this process leads. */
export async function openStudio(
  { settings, secrets }: Config<"github" | "project">,
  store: Store,
  log: Logger,
  community: Community,
): Promise<OpenStudio> {
  const { db, embedded } = store;
  const changes = new EventEmitter<Changes>();
  const marks = new Marks(db);
  const ledger = new Ledger(db, (ticket) => changes.emit("ticket", ticket));
  await marks.load();
  await ledger.load();

  const github = new GitHub(settings, secrets);
  const workbench = await openWorkbench({ settings, secrets, store, remote: github.upstream, log });
  const { model, repository, queue: jobs } = workbench;
  await jobs.cancelOutside((await unfinishedRun(db))?.id ?? null);
  return {
    studio: {
      settings,
      secrets,
      log,
      db,
      embedded,
      marks,
      ledger,
      changes,
      model,
      github,
      repository,
      jobs,
      community,
    },
    workbench,
  };
}
