import { statsOf } from "../src/stats/stats.ts";
import { statsText } from "../src/stats/wording.ts";
import { type Answer, type Command, type Invocation, numberOption } from "./command.ts";

const usually = 12;

export default {
  name: "stats",
  description: "PRs, merge rate, speed, cost and false alarms, with a weekly chart",
  options: [numberOption("weeks", `How far back; by default ${usually}`, 52)],
  async run({ bot, options }: Invocation): Promise<Answer> {
    const stats = await statsOf(bot.studio, options.getInteger("weeks") ?? usually);
    // The renderer costs memory, and most days nobody asks for a chart.
    const { weeklyChart } = await import("../src/stats/chart.ts");
    return { content: statsText(stats), image: { name: "weekly.png", attachment: await weeklyChart(stats.weeks) } };
  },
} satisfies Command;
