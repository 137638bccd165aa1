import { count } from "../../src/platform/text.ts";
import { heldUnder } from "../../src/team/reply-cards.ts";
import type { Answer, Component, Press } from "../command.ts";

export default {
  name: "held-reply",

  async run({ bot, args: [kind = "", id, state] }: Press): Promise<Answer> {
    const moved = await bot.outbox.release(heldUnder(kind, Number(id)), state === "cleared" ? "cleared" : "dropped");
    if (moved === 0) return "That has been dealt with already.";
    return `${state === "cleared" ? "Sending" : "Dropped"} ${count(moved, "message")}.`;
  },
} satisfies Component;
