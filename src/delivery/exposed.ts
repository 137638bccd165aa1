import { ciFiles, exposure } from "../github/exposure.ts";
import type { Studio } from "../studio/studio.ts";

/** Rule 11. A push runs the workflows of its own base, and a PR those of the default branch as well. */
export async function exposed(
  { repository, github, settings }: Studio,
  branch: string,
  head: { branch: string; commit: string },
  base: string,
): Promise<string[]> {
  const reasons = new Set<string>();
  for (const commit of new Set([base, head.commit])) {
    const workflows = await repository.files(commit, ciFiles);
    if (workflows.length === 0) continue;
    const defaultWrites = await github.defaultWorkflowWrites();
    for (const reason of exposure({
      workflows,
      branch,
      base: head.branch,
      fork: Boolean(settings.github.fork),
      defaultWrites,
    }))
      reasons.add(reason);
  }
  return [...reasons];
}
