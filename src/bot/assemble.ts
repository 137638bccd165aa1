import type { Client } from "discord.js";
import pLimit from "p-limit";
import type { Logger } from "pino";
import { autopilotScript } from "../autopilot/script.ts";
import type { Config } from "../config/load.ts";
import { Dashboard } from "../dashboard/dashboard.ts";
import { Voting } from "../decisions/voting.ts";
import { Forums } from "../discord/forums.ts";
import { activeThreads } from "../discord/read.ts";
import { Server } from "../discord/server.ts";
import { readTeamChannels } from "../discord/team-notes.ts";
import { Outbox } from "../outbox/outbox.ts";
import { coalesced } from "../platform/turns.ts";
import { Runs } from "../runs/runs.ts";
import type { Store } from "../store/store.ts";
import { type OpenStudio, openStudio } from "../studio/open.ts";
import type { Community, Telling } from "../studio/studio.ts";
import { PrivateChannel } from "../team/private-channel.ts";
import { showQuarantine } from "../team/quarantine-cards.ts";
import { showReplyCards } from "../team/reply-cards.ts";
import type { Ticket } from "../tickets/facts.ts";
import type { Bot } from "./bot.ts";
import { runScript } from "./reconcile.ts";
import { settle } from "./settle.ts";

export type BotConfig = Config<"discord" | "team" | "github" | "project">;

/** Builds the bot's parts, and has each change in the store prompt the part that shows it. */
export async function assemble(
  config: BotConfig,
  store: Store,
  client: Client,
  log: Logger,
): Promise<OpenStudio & { bot: Bot }> {
  const server = new Server(client, config.settings);
  const { guild } = server.settings;
  const channel = new PrivateChannel(store.db, server);
  const community: Community = {
    async tell(key: string, text: string, { loud, files }: Telling = {}): Promise<void> {
      const ping = loud ? server.team.members.slice(0, 10) : [];
      await channel.showOnce(key, { content: [text, ...ping.map((id) => `<@${id}>`)].join(" "), ping, files });
    },
    reread: (threadId: string): Promise<void> => bot.forums.readWhole(threadId),
    readTeamChannels: async (): Promise<void> =>
      readTeamChannels(studio, server, await activeThreads(server.rest, guild), true),
  };
  const opened = await openStudio(config, store, log, community);
  const { studio } = opened;

  const background = (what: string, work: Promise<unknown>): void => {
    work.catch((error: unknown) => log.warn({ err: error }, `could not ${what}; trying again at the next tick`));
  };
  const redraw = (): void => background("show the dashboard", bot.dashboard.refresh());
  const showCards = coalesced((which: "flags" | "replies") =>
    which === "flags" ? showQuarantine(store.db, channel, guild) : showReplyCards(studio, channel, guild),
  );
  const show = (which: "flags" | "replies"): void => {
    background(`show ${which}`, showCards(which));
    redraw();
  };
  const few = pLimit(8);
  const settleById = coalesced((id: number) => few(() => settle(bot, studio.ledger.get(id) as Ticket)));
  const bot: Bot = {
    studio,
    server,
    channel,
    background,
    forums: new Forums(studio, server),
    outbox: new Outbox(studio, server, () => show("replies")),
    dashboard: new Dashboard(studio, channel, server.team, () => bot.runs.current?.row.kind),
    voting: new Voting(studio.ledger, server.team),
    runs: new Runs(studio, { run: runScript(() => bot), autopilot: autopilotScript(opened) }),
    settle: (ticket: Ticket): Promise<void> => settleById(ticket.id),
  };

  studio.changes
    .on("ticket", (ticket) => {
      background("settle a ticket", bot.settle(ticket));
      redraw();
    })
    .on("reply", (threadId) => background("send a reply", bot.outbox.flush(threadId)))
    .on("flag", () => show("flags"))
    .on("tick", () => show("replies"))
    .on("state", redraw);
  return { ...opened, bot };
}
