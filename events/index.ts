import { Events } from "discord.js";
import { answer } from "../commands/index.ts";
import type { Bot } from "../src/bot/bot.ts";
import { UserError } from "../src/platform/user-error.ts";
import messageCreate from "./message-create.ts";
import messageDelete from "./message-delete.ts";
import messageDeleteBulk from "./message-delete-bulk.ts";
import messageUpdate from "./message-update.ts";
import session from "./session.ts";
import threadCreate from "./thread-create.ts";
import threadDelete from "./thread-delete.ts";
import threadUpdate from "./thread-update.ts";

const events = [
  messageCreate,
  messageUpdate,
  messageDelete,
  messageDeleteBulk,
  threadCreate,
  threadUpdate,
  threadDelete,
];

export function listen(bot: Bot, fail: (error: Error) => void): void {
  const { client } = bot.server;
  for (const { name, handle } of events) {
    client.ws.on(name, (data: unknown) => bot.background(`handle ${name}`, handle(bot, data as never)));
  }
  client.on(Events.InteractionCreate, (interaction) =>
    bot.background("answer an interaction", answer(bot, interaction)),
  );
  client.on(Events.ShardReady, () => bot.background("reconcile", session(bot)));
  client.on(Events.Error, (error) => bot.studio.log.error({ err: error }, "the Discord client broke"));
  // discord.js raises this only for close codes after which it will not reconnect.
  client.on(Events.ShardDisconnect, ({ code }) =>
    fail(new UserError(`Discord closed the connection with code ${code}. Run \`bugbot doctor\`.`)),
  );
}
