import { docking, leak, manipulation, mystery } from "../script/reports.ts";
import type { Stage } from "../stage.ts";
import { type Epilogue, heard } from "./story.ts";

/** An answer, a spoiler refusal, a leak that the critic blocks, and a post that goes to quarantine. */
export async function questions(stage: Stage): Promise<Epilogue> {
  const { discord, player } = stage;
  await heard(stage, "questions", docking);
  await heard(stage, "questions", mystery);
  for (const { title, body } of [leak, manipulation]) discord.post(player, discord.ids.forums.questions, title, body);
  await stage.card(/I blocked my own reply/);
  await stage.card(/Quarantined post/);
  await stage.card(/in quarantine.*2 answered, 1 needs a person/s);
  return {};
}
