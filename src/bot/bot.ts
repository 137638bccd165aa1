import type { Dashboard } from "../dashboard/dashboard.ts";
import type { Voting } from "../decisions/voting.ts";
import type { Forums } from "../discord/forums.ts";
import type { Server } from "../discord/server.ts";
import type { Outbox } from "../outbox/outbox.ts";
import type { Runs } from "../runs/runs.ts";
import type { Studio } from "../studio/studio.ts";
import type { PrivateChannel } from "../team/private-channel.ts";
import type { Ticket } from "../tickets/facts.ts";

/** The pipeline and its Discord side: what every command and event is handed. */
export interface Bot {
  studio: Studio;
  server: Server;
  forums: Forums;
  outbox: Outbox;
  channel: PrivateChannel;
  dashboard: Dashboard;
  voting: Voting;
  runs: Runs;
  /** Brings everything that people see of a ticket in line with its facts. */
  settle(ticket: Ticket): Promise<void>;
  /** For work that nobody waits on. If it fails, that is logged, and a later tick does it again. */
  background(what: string, work: Promise<unknown>): void;
}
