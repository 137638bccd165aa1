import { finishPush } from "../../src/bot/housekeeping.ts";
import { UserError } from "../../src/platform/user-error.ts";
import { statusOf } from "../../src/tickets/status.ts";
import type { Answer, Component, Press } from "../command.ts";
import { ticketNamed } from "../command.ts";

export default {
  name: "approve-push",

  async run({ bot, by, args: [id, heldId] }: Press): Promise<Answer> {
    const ticket = ticketNamed(bot, id);
    await bot.studio.ledger.amend(ticket, async (write) => {
      const status = statusOf(ticket);
      // The approval is for the diff on this message and no other.
      if (status.name !== "needs-push-approval" || status.held.id !== Number(heldId))
        throw new UserError("That push is not waiting any more. See `/bugbot ticket`.");
      await write(`push-approved:${status.held.job}`, { type: "push-approved", job: status.held.job, by });
    });
    const waits = await finishPush(bot, ticket);
    return waits ? `Approved, but it has to wait. ${waits}` : "Approved.";
  },
} satisfies Component;
