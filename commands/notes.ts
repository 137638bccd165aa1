import { patchNotes } from "../src/outbox/patch-notes.ts";
import type { Answer, Command, Invocation } from "./command.ts";
import { textOption } from "./command.ts";

export default {
  name: "notes",
  description: "Draft patch notes for players, with credits",
  options: [textOption("version", "By default, the newest", 60, false)],
  async run({ bot, options }: Invocation): Promise<Answer> {
    const { notes, leftOut } = await patchNotes(bot.studio, options.getString("version"));
    const remarks = leftOut.map((line) => `-# Left out ${line}`);
    return { content: [notes, ...remarks].join("\n"), files: [{ name: "patch-notes.md", text: notes }] };
  },
} satisfies Command;
