import { join } from "node:path";
import type { Logger } from "pino";
import type { Secrets } from "../config/secrets.ts";
import type { SettingsWith } from "../config/settings.ts";
import { screen } from "../guard/guard.ts";
import type { Meter } from "../model/meter.ts";
import { Model } from "../model/model.ts";
import { productionFacts } from "../production/facts.ts";
import { type Remote, Repository } from "../repository/repository.ts";
import type { Store } from "../store/store.ts";
import { Workshop } from "../workshop/workshop.ts";
import type { Holder } from "./leases.ts";
import { JobQueue } from "./queue.ts";
import { startRunner } from "./runner.ts";

export interface Workbench {
  repository: Repository;
  model: Model;
  workshop: Workshop;
  queue: JobQueue;
  /** Hands unfinished jobs back and closes the queue. The store stays open. */
  close(): Promise<void>;
}

interface Parts {
  settings: SettingsWith<"project">;
  secrets: Secrets;
  store: Store;
  remote: Remote;
  log: Logger;
  /** The bot, the default, must be leading by now. */
  holder?: Holder;
}

/** All that carries out jobs, `settings.workers` at a time. It is the same in the bot and in `bugbot worker`. */
export async function openWorkbench({ settings, secrets, store, remote, log, holder }: Parts): Promise<Workbench> {
  const model = new Model(settings, secrets);
  const repository = await Repository.open(join(settings.dataDir, "clone.git"), remote);

  // The guard reads production's rows at the expense of the job that asked for them.
  const production = productionFacts(settings, secrets, async (text: string, meter: Meter): Promise<boolean> => {
    return !(await screen(model, meter, { source: "database rows", text })).flagged;
  });

  const queue = await JobQueue.open(store);
  const workshop = new Workshop({ settings, model, repository, production });
  const carryOut = workshop.carryOut.bind(workshop);
  const runner = await startRunner({ queue, store, settings, slots: settings.workers, carryOut, log, holder });
  return {
    repository,
    model,
    workshop,
    queue,
    close: async (): Promise<void> => {
      await runner.close();
      await queue.close();
      await workshop.close();
    },
  };
}
