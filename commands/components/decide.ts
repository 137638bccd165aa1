import { questionKey } from "../../src/team/call-cards.ts";
import { every } from "../../src/tickets/facts.ts";
import { labelOf } from "../../src/tickets/names.ts";
import { progressOf } from "../../src/tickets/progress.ts";
import { isOpen, statusOf } from "../../src/tickets/status.ts";
import type { Answer, Component, Press } from "../command.ts";
import { ticketNamed } from "../command.ts";

export default {
  name: "decide",

  async run({ bot, args: [id] }: Press): Promise<Answer> {
    const ticket = ticketNamed(bot, id);
    // Whoever presses this must find something to vote on, even if its card was deleted.
    await bot.channel.doubt([`push:${ticket.id}:`, ...every(ticket.facts, "asked").map(({ id }) => `call:${id}`)]);
    await bot.settle(ticket);
    const status = statusOf(ticket);
    const calls = status.name === "needs-decision" ? [status.call] : progressOf(ticket).openCalls;
    const open = calls.flatMap(({ questions }) => questions).find(({ decision }) => !decision);
    const key =
      status.name === "needs-push-approval"
        ? `push:${ticket.id}:${status.held.id}`
        : isOpen(ticket) && open && questionKey(open.ballot);
    const link = key && (await bot.channel.linkTo(key));
    return link ? `Decide ${labelOf(ticket)} here: ${link}` : `${labelOf(ticket)} needs no decision now.`;
  },
} satisfies Component;
