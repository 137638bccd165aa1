import type { Answer, Command, Invocation } from "./command.ts";

export default {
  name: "stop",
  description: "End the run now, and its work in hand",

  async run({ bot, by }: Invocation): Promise<Answer> {
    const run = bot.runs.current;
    if (!run) return "No run is under way.";
    await run.end("stopped", `${by.handle} stopped it.`);
    return "Stopped. Finished patches are kept for the next run.";
  },
} satisfies Command;
