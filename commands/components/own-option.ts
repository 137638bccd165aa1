import { form } from "../../src/discord/components.ts";
import type { Answer, Component, Press } from "../command.ts";
import { clickOf } from "./vote.ts";

export default {
  name: "own-option",
  form: (args: string[]): ReturnType<typeof form> =>
    form(
      "Something else",
      ["own-option", ...args],
      [{ name: "option", label: "What should I build instead?", limit: 200 }],
    ),
  async run(press: Press): Promise<Answer> {
    await press.bot.voting.addOption(clickOf(press), press.field("option"));
    return "I added your option and counted your vote for it.";
  },
} satisfies Component;
