import type { Answer, Component, Press } from "../command.ts";

export default {
  name: "more",

  async run({ bot, args: [page] }: Press): Promise<Answer> {
    return bot.dashboard.page(Number(page));
  },
} satisfies Component;
