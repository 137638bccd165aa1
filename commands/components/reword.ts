import { form } from "../../src/discord/components.ts";
import type { Answer, Component, Press } from "../command.ts";
import { clickOf } from "./vote.ts";

export default {
  name: "reword",
  form: (args: string[]): ReturnType<typeof form> =>
    form(
      "Reword the question",
      ["reword", ...args],
      [{ name: "question", label: "The question. This resets its votes.", limit: 200 }],
    ),
  async run(press: Press): Promise<Answer> {
    await press.bot.voting.reword(clickOf(press), press.field("question"));
    return "Reworded. Its votes start again from none.";
  },
} satisfies Component;
