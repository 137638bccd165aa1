import type { Answer, Component, Press } from "../command.ts";
import pause from "../pause.ts";
import resume from "../resume.ts";
import run from "../run.ts";

export default {
  name: "do",

  async run({ bot, by, args: [name] }: Press): Promise<Answer> {
    return (name === "run" ? run : name === "pause" ? pause : resume).run({ bot, by });
  },
} satisfies Component;
