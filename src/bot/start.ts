import { Client, GatewayIntentBits, Options } from "discord.js";
import type { Logger } from "pino";
import { registerCommands } from "../../commands/index.ts";
import { listen } from "../../events/index.ts";
import { type Chime, startClock } from "../clock/clock.ts";
import { milliseconds } from "../config/duration.ts";
import { needSecret } from "../config/secrets.ts";
import { ensureStatusTags } from "../discord/tags.ts";
import { unlessAborted } from "../platform/abort.ts";
import { coalesced } from "../platform/turns.ts";
import { messageOf, UserError } from "../platform/user-error.ts";
import { expire } from "../privacy/erase.ts";
import { theSchedule } from "../runs/summary.ts";
import type { Store } from "../store/store.ts";
import { pausedBy } from "../studio/pause.ts";
import { latest } from "../tickets/facts.ts";
import { isOpen } from "../tickets/status.ts";
import { assemble, type BotConfig } from "./assemble.ts";
import type { Bot } from "./bot.ts";
import { catchUp, poll } from "./housekeeping.ts";
import { stopIfLoginsRunOut } from "./login-quota.ts";

export interface Running {
  bot: Bot;
  stop(): Promise<void>;
}

function createClient({ settings }: BotConfig): Client {
  return new Client({
    intents: [GatewayIntentBits.Guilds, GatewayIntentBits.GuildMessages, GatewayIntentBits.MessageContent],
    rest: { api: settings.discord.apiUrl },
    allowedMentions: { parse: [] },
    // The store holds the messages. discord.js would keep 200 for every thread, and every user that it ever saw.
    makeCache: Options.cacheWithLimits({
      MessageManager: 0,
      GuildMessageManager: 0,
      ThreadMemberManager: 0,
      UserManager: { maxSize: 0, keepOverLimit: (user) => user.id === user.client.user?.id },
      GuildMemberManager: { maxSize: 0, keepOverLimit: (member) => member.id === member.client.user?.id },
    }),
  });
}

/**
 * Connects a bot that leads its store. `fail` is called if Discord ends the connection for good.
 * If `signal` aborts first, all that was opened is closed again.
 */
export async function startBot(
  config: BotConfig,
  store: Store,
  log: Logger,
  fail: (error: Error) => void,
  signal: AbortSignal,
): Promise<Running> {
  const { settings, secrets } = config;
  const token = needSecret(secrets, "DISCORD_TOKEN");
  const client = createClient(config);
  const { bot, workbench } = await assemble(config, store, client, log);
  const { studio, runs } = bot;
  if (!studio.marks.get("first-start")) await studio.marks.set("first-start", new Date().toISOString());

  const chore = coalesced((which: "catch-up" | "poll") => (which === "poll" ? poll(bot) : catchUp(bot)));
  const sweep = (): void =>
    bot.background("expire old data", Promise.all([expire(studio), workbench.workshop.checkouts.sweep()]));
  const housekeeping = (): void => {
    if (client.isReady()) bot.background("keep house", Promise.all([chore("catch-up"), chore("poll")]));
  };
  const scheduled = (): void => {
    if (client.isReady() && !pausedBy(studio))
      bot.background("start a run", runs.start("run", theSchedule, milliseconds(settings.limits.runTime)));
  };
  const chimes: Chime[] = [
    { name: "housekeeping", when: settings.housekeeping, ring: housekeeping },
    { name: "retention", when: "1h", ring: sweep },
    ...(settings.schedule ? [{ name: "schedule", when: settings.schedule, ring: scheduled }] : []),
  ];
  let clock: Awaited<ReturnType<typeof startClock>> | undefined;
  const stop = async (): Promise<void> => {
    runs.suspend();
    await clock?.stop();
    await client.destroy();
    await workbench.close();
  };

  listen(bot, fail);
  const connect = async (): Promise<void> => {
    const ready = new Promise((resolve) => client.once("clientReady", resolve));
    await client.login(token).catch((error: unknown) => {
      throw new UserError(`Discord refused the login: ${messageOf(error)}. Run \`bugbot doctor\`.`);
    });
    await ready;
    await registerCommands(bot).catch((error: unknown) => {
      throw new UserError(`Discord refused the slash commands: ${messageOf(error)}. Run \`bugbot doctor\`.`);
    });
  };
  try {
    clock = await startClock(chimes);
    signal.throwIfAborted();
    await unlessAborted(connect(), signal);
  } catch (error) {
    await stop();
    throw error;
  }
  // discord.js logs in afresh whenever Discord drops its session, without looking at the quota.
  client.on("shardReady", () => bot.background("check the login quota", stopIfLoginsRunOut(client.rest, fail)));
  bot.background("create the labels", studio.github.ensureLabels());
  bot.background("add the status tags", ensureStatusTags(bot.server));
  // The team list may have changed since these votes were counted.
  const voted = studio.ledger.all().filter((ticket) => isOpen(ticket) && latest(ticket.facts, "asked", "held"));
  bot.background("recount votes", Promise.all(voted.map(bot.settle)));
  sweep();
  return { bot, stop };
}
