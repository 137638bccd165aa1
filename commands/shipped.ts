import { followPulls } from "../src/delivery/follow-up.ts";
import { awaitingRelease, markShipped, noteReverts } from "../src/delivery/releases.ts";
import { literal } from "../src/discord/escape.ts";
import { findingIn } from "../src/outbox/clearance.ts";
import { shipped } from "../src/outbox/player-words.ts";
import { UserError } from "../src/platform/user-error.ts";
import { labelOf } from "../src/tickets/names.ts";
import { hasOpenDraft } from "../src/tickets/plan.ts";
import { statusOf } from "../src/tickets/status.ts";
import type { Answer, Command, Invocation } from "./command.ts";
import { textOption, ticketNamed, ticketOption } from "./command.ts";

export default {
  name: "shipped",
  description: "Say that a version is live, and tell those who reported what is in it",
  options: [textOption("version", "As players know it, such as v1.8.2", 60), ticketOption(false)],
  async run({ bot, by, options }: Invocation): Promise<Answer> {
    const { studio } = bot;
    const version = options.getString("version", true).trim();
    const finding = findingIn(studio, shipped("bug", version));
    if (finding) throw new UserError(`I could not tell players that version. ${finding}`);
    await followPulls(studio);
    await noteReverts(studio);
    const name = options.getString("ticket");
    const tickets = name ? [studio.ledger.original(ticketNamed(bot, name))] : awaitingRelease(studio);
    const out = tickets.find((ticket) => statusOf(ticket).name === "shipped");
    if (out) throw new UserError(`${labelOf(out)} has shipped already, and its reporters have been told.`);
    const unmerged = tickets.find(hasOpenDraft);
    if (unmerged)
      throw new UserError(`The PR of ${labelOf(unmerged)} is still open. Merge or close it, then tell me again.`);
    for (const ticket of tickets) await markShipped(studio, ticket, version, by);
    if (tickets.length === 0) return "No merged fix is waiting to ship. For one that a person made, name its ticket.";
    return `Shipped in ${literal(version)}: ${tickets.map(labelOf).join(", ")}. I am telling the reporters.`;
  },
} satisfies Command;
