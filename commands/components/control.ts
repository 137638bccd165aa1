import { applyControl } from "../../src/decisions/controls.ts";
import type { Answer, Component, Press } from "../command.ts";
import { ticketNamed } from "../command.ts";
import { controls } from "../controls.ts";

export default {
  name: "control",

  async run({ bot, by, args: [name, id] }: Press): Promise<Answer> {
    const found = controls.find((each) => each.name === name);
    return found
      ? applyControl(bot.studio.ledger, ticketNamed(bot, id), by, found.control)
      : "That control is gone. See `/bugbot ticket`.";
  },
} satisfies Component;
