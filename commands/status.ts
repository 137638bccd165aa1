import type { Answer, Command, Invocation } from "./command.ts";

export default {
  name: "status",
  description: "Show the dashboard, to you alone",

  async run({ bot }: Invocation): Promise<Answer> {
    return bot.dashboard.message();
  },
} satisfies Command;
