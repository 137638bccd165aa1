import { applyControl, close } from "../src/decisions/controls.ts";
import type { Answer, Command, Invocation } from "./command.ts";
import { textOption, ticketNamed, ticketOption } from "./command.ts";

export default {
  name: "close",
  description: "Close a ticket",
  options: [ticketOption(), textOption("reason", "For the record; players do not see it", 300)],
  async run({ bot, by, options }: Invocation): Promise<Answer> {
    const ticket = ticketNamed(bot, options.getString("ticket"));
    return applyControl(bot.studio.ledger, ticket, by, close(options.getString("reason", true)));
  },
} satisfies Command;
