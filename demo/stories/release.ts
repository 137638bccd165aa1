import { nearby, paintJobs } from "../script/reports.ts";
import type { Stage } from "../stage.ts";
import { bothVote, type Epilogue, heard } from "./story.ts";

/** A reporter and a duplicate both hear the version, and a reversed decision is walked back. */
export async function release(stage: Stage): Promise<Epilogue> {
  const { discord, github, team } = stage;
  const reports = [
    await heard(stage, "bugs", nearby.report),
    await heard(stage, "bugs", nearby.again, discord.addUser("_sample_pilot_")),
  ];
  const idea = await heard(stage, "features", paintJobs.report);
  await stage.run();

  const pull = (await github.pulls()).find(({ branch }) => branch === `fix/dc-${reports[0]?.id}`);
  await github.merge(pull?.number ?? 0, "squash");
  await github.release("v1.8.2");
  for (const post of reports) await stage.hears(post, /v1\.8\.2/);

  await bothVote(stage, /^\*\*Do we build this/, /Accept/);
  await stage.hears(idea, /Good news/);
  await stage.vote(team[1], await stage.card(/^\*\*Do we build this/), /Decline/);
  await discord.click(team[0], await stage.card(/A decision was reversed/), "Send walk-back").reply;
  await stage.hears(idea, /^Update on this one/);
  await stage.card(/2 players told/);
  return {};
}
