import type { SettingsWith } from "../config/settings.ts";
import { ciFiles, exposure } from "../github/exposure.ts";
import type { GitHub } from "../github/github.ts";
import type { Repository } from "../repository/repository.ts";
import { check, type Finding, failed, type Verdict } from "./finding.ts";

type Settings = SettingsWith<"github">["github"];

export async function checkGitHub(connect: () => GitHub, settings: Settings): Promise<Finding[]> {
  const { repo, fork = repo, appId } = settings;
  const holder = appId ? "The App" : "GITHUB_TOKEN";
  const access = await check("GitHub", async () => {
    await connect().about();
    await connect().tryReading();
    return ["ok", `${holder} can read the issues and pull requests of ${repo}.`];
  });
  if (failed(access)) return [access];
  const github = connect();
  const pushing = async (): Promise<Verdict> =>
    (await github.canPush())
      ? ["ok", `${holder} can push branches to ${fork}.`]
      : ["fail", `${holder} cannot push to ${fork}. Give it the permission Contents: write there.`];
  return Promise.all([access, check("Pushing", pushing), check("Merging", () => merging(github, settings, holder))]);
}

async function merging(github: GitHub, settings: Settings, holder: string): Promise<Verdict> {
  const branch = settings.branch ?? (await github.about()).defaultBranch;
  const remedy = `Add a ruleset for ${branch} that needs 1 approval and dismisses stale ones, with no bypass for the bot.`;
  const verdicts: Record<Awaited<ReturnType<GitHub["canMerge"]>>, Verdict> = {
    blocked: ["ok", `${holder} cannot merge into ${branch}.`],
    possible: ["warn", `bugbot never merges, but ${holder} could merge into ${branch}. ${remedy}`],
    unknown: ["warn", `GitHub does not show whether the protection of ${branch} binds the bot. ${remedy}`],
  };
  return verdicts[await github.canMerge(branch)];
}

export async function labels(github: GitHub): Promise<Verdict> {
  const missing = await github.missingLabels();
  if (missing.length === 0) return ["ok", "The repository has bugbot's labels."];
  return ["warn", `Missing: ${missing.join(", ")}. \`bugbot start\` creates them, given Issues: write.`];
}

/** Rule 11. */
export async function ciSecrets(
  github: GitHub,
  repository: Repository,
  head: { branch: string; commit: string },
  fork: boolean,
): Promise<Verdict> {
  const workflows = await repository.files(head.commit, ciFiles);
  const defaultWrites = workflows.length > 0 && (await github.defaultWorkflowWrites());
  const reasons = ["fix/dc-1", "feat/fr-1", "auto/fix-issue-1"].flatMap((branch) =>
    exposure({ workflows, branch, base: head.branch, fork, defaultWrites }),
  );
  if (reasons.length === 0) return ["ok", "A bot branch would start no job that holds secrets."];
  const remedy = "Each push will wait for a team member's approval. To avoid that, skip those jobs on bot branches";
  return ["warn", `${[...new Set(reasons)].join(" ")} ${remedy}${fork ? "" : ", or set github.fork"}.`];
}

export async function ciResults(github: GitHub, commit: string): Promise<Verdict> {
  await github.ci(commit);
  return ["ok", "The bot can read the results of CI."];
}
