import type { Bot } from "../src/bot/bot.ts";
import { catchUp } from "../src/bot/housekeeping.ts";
import { reconcile } from "../src/bot/reconcile.ts";
import { dashboardKey } from "../src/dashboard/dashboard.ts";

/** A fresh gateway session has missed everything since the last one. A resumed one has not. */
export default async function session(bot: Bot): Promise<void> {
  await bot.channel.doubt(["flag:", "held:", dashboardKey]);
  await reconcile(bot);
  await catchUp(bot);
  bot.studio.log.info("caught up with Discord and GitHub");
}
