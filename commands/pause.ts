import { setPaused } from "../src/studio/pause.ts";
import type { Answer, Asking, Command } from "./command.ts";

export default {
  name: "pause",
  description: "Start no work, push nothing and tell players nothing, until resumed",
  async run({ bot, by }: Asking): Promise<Answer> {
    await setPaused(bot.studio, by.handle);
    return "Paused. Work in hand will finish, but I will not push it. New posts wait. Use `/bugbot resume` to go on.";
  },
} satisfies Command;
