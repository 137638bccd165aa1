import { ruleOnFlag } from "../../src/intake/screening.ts";
import { takeIn } from "../../src/intake/take-in.ts";
import type { Answer, Component, Press } from "../command.ts";

export default {
  name: "flag",

  async run({ bot, by, args: [id, ruling] }: Press): Promise<Answer> {
    const post = await ruleOnFlag(bot.studio, Number(id), ruling === "released" ? "released" : "dismissed", by);
    if (!post) return "That flag is settled already, or the post has changed since.";
    bot.background("take in a thread", takeIn(bot.studio, post.threadId));
    return ruling === "released"
      ? "Released. I will treat it as an ordinary post."
      : "Dismissed. I will do nothing with it.";
  },
} satisfies Component;
