import { form } from "../../src/discord/components.ts";
import { replyBehind, retract } from "../../src/outbox/recall.ts";
import type { Answer, Component, Press } from "../command.ts";

export const retractMenu = "Retract or correct";

export default {
  name: "retract",
  form: (args: string[]) =>
    form(
      retractMenu,
      ["retract", ...args],
      [{ name: "correction", label: "The right answer, or nothing to just retract", limit: 1500, optional: true }],
    ),
  async run({ bot, args: [messageId = ""], field }: Press): Promise<Answer> {
    const { studio, server } = bot;
    await retract(studio, server.rest, await replyBehind(studio.db, messageId), field("correction"));
    return "I took it down, and I am telling the player.";
  },
} satisfies Component;
