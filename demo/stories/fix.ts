import { refuelling, shields } from "../script/reports.ts";
import type { Stage } from "../stage.ts";
import { type Epilogue, heard } from "./story.ts";

/** A report becomes a proven draft PR, and one about payments is left to people. */
export async function fix(stage: Stage): Promise<Epilogue> {
  const post = await heard(stage, "bugs", shields.report);
  await heard(stage, "bugs", refuelling.report);
  await stage.run();
  await stage.hears(post, /with the team for review/);
  await stage.card(/Shield recharger does nothing\. Draft PR/);
  return {};
}
