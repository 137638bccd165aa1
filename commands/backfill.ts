import { ApplicationCommandOptionType, ButtonStyle } from "discord.js";
import { backfillDayDollars, backfillOf, continueBackfill } from "../src/backfill/backfill.ts";
import { assumedPosts, backlogOf, estimate, forumNames } from "../src/backfill/backlog.ts";
import { durationHint, parseDuration } from "../src/config/duration.ts";
import { button, rows } from "../src/discord/components.ts";
import { count, dollars } from "../src/platform/text.ts";
import { UserError } from "../src/platform/user-error.ts";
import { type Answer, type Command, type Invocation, numberOption, textOption } from "./command.ts";

const usually = 50;

export default {
  name: "backfill",
  description: "Take on threads from before I arrived. Shows the cost first",
  options: [
    {
      type: ApplicationCommandOptionType.String,
      name: "forum",
      description: "By default, all of them",
      choices: forumNames.map((name) => ({ name, value: name })),
    },
    numberOption("newest", `How many of the newest; by default ${usually}`, 1000),
    textOption("age", "None older than this, such as 30d", 20, false),
  ],
  tick: continueBackfill,
  async run({ bot: { studio }, options }: Invocation): Promise<Answer> {
    const [forum, age] = [options.getString("forum"), options.getString("age")];
    const ms = age === null ? Infinity : parseDuration(age);
    if (!ms) throw new UserError(`For the age, ${durationHint}.`);
    const left = backfillOf(studio)?.left ?? [];
    const backlog = (await backlogOf(studio.db, forum)).filter(({ id }) => !left.includes(id));
    const chosen = backlog
      .filter(({ createdAt }) => Date.now() - createdAt.getTime() <= ms)
      .slice(-(options.getInteger("newest") ?? usually));
    const underWay = left.length > 0 ? [`A backfill is under way, with ${count(left.length, "thread")} to go.`] : [];
    const stop = underWay.map(() => button("Stop the backfill", ["backfill", "stop"], ButtonStyle.Danger));
    const [first, last] = [chosen[0], chosen.at(-1)];
    if (!first || !last) {
      return { content: [...underWay, "Nothing in the backlog matches that."].join("\n"), components: rows(stop) };
    }
    const day = (time: Date): string => time.toISOString().slice(0, 10);
    const content = [
      ...underWay,
      `**${chosen.length} of ${count(backlog.length, "old thread")}**, from ${day(first.createdAt)} to ${day(last.createdAt)}.`,
      `Estimated cost: **${dollars(estimate(chosen, studio.settings))}**, at ${assumedPosts} posts a thread. Fixes come later, in runs, at up to ${dollars(studio.settings.limits.ticketDollars)} each.`,
      "I will reply in these threads as if they were new, which reopens archived ones.",
      `On a day when spending reaches ${dollars(backfillDayDollars(studio))}, the rest waits for the next day.`,
    ].join("\n");
    // The button names the range that was shown, so pressing it again takes on nothing more.
    const confirm = button(
      `Take on ${count(chosen.length, "thread")}`,
      ["backfill", forum ?? "", first.id, last.id],
      ButtonStyle.Primary,
    );
    return { content, components: rows([confirm, ...stop]) };
  },
} satisfies Command;
