import { catchUp } from "../src/bot/housekeeping.ts";
import { setPaused } from "../src/studio/pause.ts";
import type { Answer, Asking, Command } from "./command.ts";

export default {
  name: "resume",
  description: "Go on after a pause",
  async run({ bot }: Asking): Promise<Answer> {
    await setPaused(bot.studio, undefined);
    bot.background("catch up", catchUp(bot));
    return "Resumed. I am catching up.";
  },
} satisfies Command;
