import { applyControl, close } from "../../src/decisions/controls.ts";
import { form } from "../../src/discord/components.ts";
import type { Answer, Component, Press } from "../command.ts";
import { ticketNamed } from "../command.ts";

export default {
  name: "close",
  form: (args: string[]): ReturnType<typeof form> =>
    form(
      "Close the ticket",
      ["close", ...args],
      [{ name: "reason", label: "Why? Players do not see this.", limit: 300 }],
    ),
  async run({ bot, by, args: [id], field }: Press): Promise<Answer> {
    return applyControl(bot.studio.ledger, ticketNamed(bot, id), by, close(field("reason")));
  },
} satisfies Component;
