import { ticketView } from "../../src/dashboard/history.ts";
import type { Answer, Component, Press } from "../command.ts";
import { ticketNamed } from "../command.ts";

export default {
  name: "details",

  async run({ bot, args: [id] }: Press): Promise<Answer> {
    return ticketView(bot.studio, ticketNamed(bot, id), bot.dashboard.scene());
  },
} satisfies Component;
