import { ButtonStyle } from "discord.js";
import { button, discordLink, rows } from "../src/discord/components.ts";
import { repliesContaining } from "../src/outbox/recall.ts";
import { clip, count, oneLine } from "../src/platform/text.ts";
import { UserError } from "../src/platform/user-error.ts";
import type { Answer, Command, Invocation } from "./command.ts";
import { textOption } from "./command.ts";

export default {
  name: "recall",
  description: "Find every reply that holds some text, then redact or delete them all",
  options: [textOption("text", "The text to look for, in any letter case", 300)],
  async run({ bot, by, options }: Invocation): Promise<Answer> {
    const text = options.getString("text", true).trim();
    const { db, marks } = bot.studio;
    if (text.length < 3) throw new UserError("Give at least three characters to look for.");
    const asOf = new Date();
    const found = await repliesContaining(db, text, asOf);
    if (found.length === 0) return "No reply of mine holds that text.";
    // A button cannot carry the text, so it names this preview.
    await marks.set(`recall:${by.id}`, JSON.stringify({ text, asOf }));
    const list = found.map(
      ({ threadId, messageId, sentText }) =>
        `${discordLink(bot.server.settings.guild, threadId, messageId ?? "")} ${oneLine(sentText ?? "", 2000)}`,
    );
    return {
      content: [
        `**${count(found.length, "reply holds", "replies hold")} that text.** All are in the file.`,
        ...list.slice(0, 6).map((line) => clip(line, 250)),
      ].join("\n"),
      files: [{ name: "replies.txt", text: list.join("\n") }],
      components: rows([
        button("Redact all", ["recall", "redact", asOf.getTime()], ButtonStyle.Primary),
        button("Delete all", ["recall", "delete", asOf.getTime()], ButtonStyle.Danger),
      ]),
    };
  },
} satisfies Command;
