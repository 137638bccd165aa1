import { privately } from "../src/outbox/player-words.ts";
import { forgetPlayer } from "../src/privacy/erase.ts";
import type { Answer, Command, Invocation } from "./command.ts";

export default {
  name: "forget-me",
  description: "Remove your stored messages and your handle from the bot's records",

  async run({ bot, by }: Invocation): Promise<Answer> {
    await forgetPlayer(bot.studio, by.id);
    return privately.forgotten;
  },
} satisfies Command;
