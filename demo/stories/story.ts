import type { Written } from "../script/reports.ts";
import type { Stage } from "../stage.ts";
import type { Post, User } from "../stand-ins/discord/index.ts";

/** What a story has to show besides what the stand-ins saw. */
export interface Epilogue {
  runDirectory?: string;
}

export type Story = (stage: Stage) => Promise<Epilogue>;

/** A player posts, and the bot answers. */
export async function heard(
  stage: Stage,
  forum: "bugs" | "features" | "questions",
  { title, body }: Written,
  player: User = stage.player,
): Promise<Post> {
  const post = stage.discord.post(player, stage.discord.ids.forums[forum], title, body);
  await stage.hears(post, /./);
  return post;
}

export async function bothVote(stage: Stage, question: RegExp, option: RegExp): Promise<void> {
  const card = await stage.card(question);
  for (const member of stage.team) await stage.vote(member, card, option);
}
