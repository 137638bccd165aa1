import type { Click } from "../../src/decisions/voting.ts";
import { type Answer, type Component, type Press, ticketNamed } from "../command.ts";

/** A vote button's address is its ticket, then the call, question and wording that it was shown for. */
export function clickOf({ bot, by, link, args: [ticket, call, question, version] }: Press): Click {
  return {
    ticket: ticketNamed(bot, ticket),
    ballot: { call: Number(call), question: Number(question), version: Number(version) },
    by,
    link,
  };
}

export default {
  name: "vote",
  async run(press: Press): Promise<Answer> {
    const choice = press.args[4];
    await press.bot.voting.vote(clickOf(press), choice === "hold" || choice === "withdrawn" ? choice : Number(choice));
    if (choice === "hold") return "On hold. Nothing is decided or pushed until you vote or withdraw.";
    return choice === "withdrawn" ? "Your vote is withdrawn." : "Your vote is in. You can change it.";
  },
} satisfies Component;
