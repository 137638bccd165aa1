import { ticketView } from "../src/dashboard/history.ts";
import type { Answer, Command, Invocation } from "./command.ts";
import { ticketNamed, ticketOption } from "./command.ts";

export default {
  name: "ticket",
  description: "Show a ticket's whole history, with its controls",
  options: [ticketOption()],
  async run({ bot, options }: Invocation): Promise<Answer> {
    return ticketView(bot.studio, ticketNamed(bot, options.getString("ticket")), bot.dashboard.scene());
  },
} satisfies Command;
