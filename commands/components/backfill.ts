import { beginBackfill, continueBackfill, stopBackfill } from "../../src/backfill/backfill.ts";
import { backlogOf } from "../../src/backfill/backlog.ts";
import { count } from "../../src/platform/text.ts";
import { pausedBy } from "../../src/studio/pause.ts";
import type { Answer, Component, Press } from "../command.ts";

export default {
  name: "backfill",

  async run({ bot, args: [forum, first = "0", last = "0"] }: Press): Promise<Answer> {
    const { studio } = bot;
    if (forum === "stop") {
      await stopBackfill(studio);
      return "Stopped. The threads that I had not reached stay in the backlog.";
    }
    const ids = (await backlogOf(studio.db, forum))
      .map(({ id }) => id)
      .filter((id) => BigInt(id) >= BigInt(first) && BigInt(id) <= BigInt(last));
    if (ids.length === 0) return "I have taken those on already.";
    const waiting = await beginBackfill(studio, ids);
    bot.background("backfill", continueBackfill(bot));
    const when = pausedBy(studio)
      ? "I am paused, so I will start after `/bugbot resume`."
      : "I will say when I am done.";
    return `Taking on ${count(waiting, "thread")}. ${when}`;
  },
} satisfies Component;
