import { ApplicationCommandOptionType } from "discord.js";
import { applyControl, setSeverity } from "../src/decisions/controls.ts";
import { severities } from "../src/tickets/severity.ts";
import type { Severity } from "../src/workshop/contract.ts";
import type { Answer, Command, Invocation } from "./command.ts";
import { ticketNamed, ticketOption } from "./command.ts";

export default {
  name: "severity",
  description: "Change a ticket's severity. Lowering a P0 or P1 takes a vote",
  options: [
    ticketOption(),
    {
      type: ApplicationCommandOptionType.String,
      name: "level",
      description: "P0 is the gravest",
      required: true,
      choices: severities.map((name) => ({ name, value: name })),
    },
  ],
  async run({ bot, by, options }: Invocation): Promise<Answer> {
    const ticket = ticketNamed(bot, options.getString("ticket"));
    return applyControl(bot.studio.ledger, ticket, by, setSeverity(options.getString("level", true) as Severity));
  },
} satisfies Command;
