import { milliseconds } from "../src/config/duration.ts";
import { literal } from "../src/discord/escape.ts";
import { UserError } from "../src/platform/user-error.ts";
import { pausedBy } from "../src/studio/pause.ts";
import type { Answer, Asking, Command } from "./command.ts";

export default {
  name: "run",
  description: "Catch up, show the dashboard, and do all that needs no person",
  async run({ bot, by }: Asking): Promise<Answer> {
    const { studio, runs, server } = bot;
    const pauser = pausedBy(studio);
    if (pauser) throw new UserError(`I am paused by ${literal(pauser)}. Use \`/bugbot resume\` first.`);
    bot.channel.needPrivacy();
    const { run, joined } = await runs.start("run", by.handle, milliseconds(studio.settings.limits.runTime));
    const news = joined ? `A run by ${literal(run.row.startedBy)} is under way already.` : "Run started.";
    return `${news} Watch <#${server.settings.botChannel}>.`;
  },
} satisfies Command;
