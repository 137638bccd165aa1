import type { EventEmitter } from "node:events";
import type { Logger } from "pino";
import type { Secrets } from "../config/secrets.ts";
import type { SettingsWith } from "../config/settings.ts";
import type { GitHub } from "../github/github.ts";
import type { JobQueue } from "../jobs/queue.ts";
import type { Model } from "../model/model.ts";
import type { Repository } from "../repository/repository.ts";
import type { Marks } from "../store/marks.ts";
import type { Db } from "../store/store.ts";
import type { Ticket } from "../tickets/facts.ts";
import type { Ledger } from "../tickets/ledger.ts";

/** Hints that stored state moved. They only hurry things along: the next tick would find the same work. */
export interface Changes {
  ticket: [Ticket];
  /** Something is waiting in the outbox for this thread. */
  reply: [threadId: string];
  flag: [];
  /** Anything else that the dashboard shows. */
  state: [];
  tick: [];
}

export interface Telling {
  loud?: boolean;
  files?: { name: string; text: string }[];
}

/** How the pipeline reaches people: through Discord, or through the terminal when there is none. */
export interface Community {
  /** Says this to the team, once for each key. */
  tell(key: string, text: string, options?: Telling): Promise<void>;
  /** Stores a forum thread as it is at this moment. */
  reread(threadId: string): Promise<void>;
  /** Stores what is new in the team's channels. Throws if any of them cannot be read. */
  readTeamChannels(): Promise<void>;
}

/** All that the pipeline from report to draft PR needs. It knows nothing of Discord. */
export interface Studio {
  settings: SettingsWith<"github" | "project">;
  secrets: Secrets;
  log: Logger;
  db: Db;
  /** No other machine can reach an embedded store, so all workers are this one's. */
  embedded: boolean;
  marks: Marks;
  ledger: Ledger;
  changes: EventEmitter<Changes>;
  model: Model;
  github: GitHub;
  repository: Repository;
  jobs: JobQueue;
  community: Community;
}
