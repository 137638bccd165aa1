import { lengthOf, readyToExplore } from "../src/autopilot/readiness.ts";
import { literal } from "../src/discord/escape.ts";
import { UserError } from "../src/platform/user-error.ts";
import { pausedBy } from "../src/studio/pause.ts";
import { type Answer, type Command, type Invocation, textOption } from "./command.ts";

export default {
  name: "autopilot",
  description: "Explore staging, file what is broken, and fix the small things",
  options: [textOption("duration", "How long, such as 30m or 2h", 30)],
  async run({ bot, by, options }: Invocation): Promise<Answer> {
    const { studio, runs, server } = bot;
    const ms = lengthOf(options.getString("duration", true));
    readyToExplore(studio.settings);
    const pauser = pausedBy(studio);
    if (pauser) throw new UserError(`I am paused by ${literal(pauser)}. Use \`/bugbot resume\` first.`);
    bot.channel.needPrivacy();
    const { run, joined } = await runs.start("autopilot", by.handle, ms);
    if (joined) return `A run by ${literal(run.row.startedBy)} is under way. Wait for it, or use \`/bugbot stop\`.`;
    const end = Math.floor(run.row.deadline.getTime() / 1000);
    return `Autopilot started. It ends by <t:${end}:f>. Watch <#${server.settings.botChannel}>.`;
  },
} satisfies Command;
