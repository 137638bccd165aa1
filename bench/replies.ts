import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { docking } from "../demo/script/reports.ts";
import type { Stage } from "../demo/stage.ts";
import { quiet, repliedTo, type StoreKind, withStage } from "./community.ts";
import { type Figures, median, percentile, repeat } from "./figures.ts";

const questions = 60;
/** Keeps the bot under Discord's 50 requests a second, which would otherwise be what is measured. */
const gapMs = 100;

/** From a question's post to its answer. The model is instant, and the stand-ins' own time is left in. */
export async function replies(): Promise<Figures> {
  const embedded = await answerTimes("embedded");
  const postgres = await answerTimes("postgres");
  return {
    replyOverheadP95Ms: percentile(embedded, 0.95),
    replyOverheadMedianMs: median(embedded),
    replyOverheadPostgresP95Ms: percentile(postgres, 0.95),
  };
}

function answerTimes(store: StoreKind): Promise<number[]> {
  return withStage({ store }, async (stage) => {
    await stage.start();
    await quiet(stage);
    const times = await repeat(questions, (n) => ask(stage, n));
    for (const role of ["guard", "answer", "critic"]) {
      const calls = stage.model.requests.filter((request) => request.role === role);
      assert.equal(calls.length, questions, `Not every question passed the ${role} once.`);
    }
    return times;
  });
}

async function ask(stage: Stage, n: number): Promise<number> {
  const { discord } = stage;
  await sleep(gapMs);
  const player = discord.addUser(`sample_pilot_${n}`);
  const began = performance.now();
  const post = discord.post(player, discord.ids.forums.questions, docking.title, docking.body);
  await discord.until(() => repliedTo(stage, post));
  const took = performance.now() - began;
  assert.match(discord.botMessages(post)[0]?.text ?? "", /within 5 km/, "The reply is not the answer.");
  return took;
}
