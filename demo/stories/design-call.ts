import { bookmarks, wrecks } from "../script/reports.ts";
import type { Stage } from "../stage.ts";
import { bothVote, type Epilogue, heard } from "./story.ts";

/** A bug that needs a decision and a feature request both wait for two votes, and are then built. */
export async function designCall(stage: Stage): Promise<Epilogue> {
  const posts = [await heard(stage, "bugs", wrecks.report), await heard(stage, "features", bookmarks.report)];
  await stage.run();
  await bothVote(stage, /^\*\*Who may loot/, /Anyone/);
  await bothVote(stage, /^\*\*Do we build this/, /Accept/);
  await stage.run();
  for (const post of posts) await stage.hears(post, /with the team for review/);
  await stage.card(/Belt bookmarks\. Draft PR/);
  return {};
}
