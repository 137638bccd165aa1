import { ruleOnFlag, threadOfFlag } from "../../src/intake/screening.ts";
import { takeIn } from "../../src/intake/take-in.ts";
import { onDiscord } from "../../src/tickets/names.ts";
import type { Answer, Component, Press } from "../command.ts";

export default {
  name: "flag",

  async run({ bot, by, args: [id, ruling] }: Press): Promise<Answer> {
    const threadId = await threadOfFlag(bot.studio.db, Number(id));
    // An edit made while the bot was away leaves no trace until the thread is read.
    if (threadId && onDiscord(threadId)) await bot.forums.readWhole(threadId);
    const ruled = await ruleOnFlag(bot.studio, Number(id), ruling === "released" ? "released" : "dismissed", by);
    if (threadId) bot.background("take in a thread", takeIn(bot.studio, threadId));
    if (!ruled) return "That flag is settled already, or the post has changed since.";
    return ruling === "released"
      ? "Released. I will treat it as an ordinary post."
      : "Dismissed. I will do nothing with it.";
  },
} satisfies Component;
