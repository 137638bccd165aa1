import { EventEmitter } from "node:events";
import type { Bot } from "../../src/bot/bot.ts";
import { runScript } from "../../src/bot/reconcile.ts";
import { settle } from "../../src/bot/settle.ts";
import { Voting } from "../../src/decisions/voting.ts";
import { Forums } from "../../src/discord/forums.ts";
import { activeThreads } from "../../src/discord/read.ts";
import { Server } from "../../src/discord/server.ts";
import { readTeamChannels } from "../../src/discord/team-notes.ts";
import { ModelDown, NoVerdict } from "../../src/model/errors.ts";
import { Outbox } from "../../src/outbox/outbox.ts";
import { coalesced } from "../../src/platform/turns.ts";
import { Runs } from "../../src/runs/runs.ts";
import { Marks } from "../../src/store/marks.ts";
import type { Db } from "../../src/store/store.ts";
import { Ledger } from "../../src/tickets/ledger.ts";
import { Edge, Injected } from "./edge.ts";
import { ids } from "./fake-discord.ts";
import type { History } from "./history.ts";

const writes = ["insert", "update", "delete", "transaction"];

/** The bot from a start to a crash: the product's own parts, wired as `assemble` does, with nothing but the store to go on. */
export async function startLife({ truth, traps, settings, store, discord, github, models }: History) {
  const edge = new Edge(truth, traps);
  const db: Db = new Proxy(store.db, {
    get(target, name: string) {
      edge.needLife();
      if (writes.includes(name)) edge.pass("store", "before");
      return typeof target[name] === "function" ? target[name].bind(target) : target[name];
    },
  });
  /** The bot logs what it cannot do and carries on, so an error of its own making would go unseen. */
  const complain = ({ err }: { err?: Error }) => {
    const expected = [Injected, ModelDown, NoVerdict].some((kind) => err instanceof kind);
    if (err && !expected && !edge.dead && err.name !== "AbortError") truth.violate(`the bot broke: ${err.stack}`);
  };
  const pending = new Set<Promise<unknown>>();
  const background = (_what: string, work: Promise<unknown>) => {
    const watched = work.catch((err) => complain({ err })).finally(() => pending.delete(watched));
    pending.add(watched);
  };

  const changes = new EventEmitter();
  const marks = new Marks(db);
  const ledger = new Ledger(db, (ticket) => changes.emit("ticket", ticket));
  await Promise.all([marks.load(), ledger.load()]);
  const reportOf = (ticketId: number) => truth.reports.find(({ id }) => id === ledger.get(ticketId)?.threadId);
  const server = new Server(discord.client(edge), settings);
  const channel = discord.board(edge, reportOf);
  const studio = {
    settings,
    secrets: {},
    log: { info() {}, debug() {}, warn: complain, error: complain },
    db,
    embedded: true,
    marks,
    ledger,
    changes,
    model: models.model(edge),
    jobs: models.jobs(edge, reportOf),
    github: github.api(edge),
    repository: github.repository(edge),
    community: {
      tell: (key: string, content: string) => channel.show(key, { content }),
      reread: (threadId: string) => bot.forums.readWhole(threadId),
      readTeamChannels: async () => readTeamChannels(studio, server, await activeThreads(server.rest, ids.guild), true),
    },
  };
  const settleById = coalesced((id: number) => settle(bot, ledger.get(id)));
  const bot: Bot = {
    studio,
    server,
    channel,
    background,
    forums: new Forums(studio, server),
    outbox: new Outbox(studio, server, () => {}),
    dashboard: { show: async () => {} },
    voting: new Voting(ledger, server.team),
    runs: new Runs(studio, { run: runScript(() => bot) }),
    settle: (ticket) => settleById(ticket.id),
  };
  changes
    .on("ticket", (ticket) => background("settle", bot.settle(ticket)))
    .on("reply", (threadId) => background("reply", bot.outbox.flush(threadId)));

  /** Waits until the bot has nothing in hand. A run that rests after an outage needs the clock's ticks. */
  async function quiet() {
    const clock = setInterval(() => {
      if (edge.dead) bot.runs.suspend();
      changes.emit("tick");
    }, 5);
    while (pending.size > 0 || bot.runs.current) await Promise.all([...pending, bot.runs.finished()]);
    clearInterval(clock);
  }
  return { bot, edge, quiet };
}

export type Life = Awaited<ReturnType<typeof startLife>>;
