import { questionKey } from "../../src/team/call-cards.ts";
import { labelOf } from "../../src/tickets/names.ts";
import { statusOf } from "../../src/tickets/status.ts";
import type { Answer, Component, Press } from "../command.ts";
import { ticketNamed } from "../command.ts";

export default {
  name: "decide",

  async run({ bot, args: [id] }: Press): Promise<Answer> {
    const ticket = ticketNamed(bot, id);
    await bot.settle(ticket);
    const status = statusOf(ticket);
    const open = status.name === "needs-decision" ? status.call.questions.find(({ decision }) => !decision) : undefined;
    const key = open
      ? questionKey(open.ballot)
      : status.name === "needs-push-approval" && `push:${ticket.id}:${status.held.id}`;
    const link = key && (await bot.channel.linkTo(key));
    return link ? `Decide ${labelOf(ticket)} here: ${link}` : `${labelOf(ticket)} needs no decision now.`;
  },
} satisfies Component;
