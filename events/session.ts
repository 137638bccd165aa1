import type { Bot } from "../src/bot/bot.ts";
import { catchUp } from "../src/bot/housekeeping.ts";
import { reconcile } from "../src/bot/reconcile.ts";

/** A fresh gateway session has missed everything since the last one. A resumed one has not. */
export default async function session(bot: Bot): Promise<void> {
  await reconcile(bot);
  await catchUp(bot);
  bot.studio.log.info("caught up with Discord and GitHub");
}
