import { mkdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { cancel, intro, outro } from "@clack/prompts";
import { DiscordAPIError, HTTPError } from "discord.js";
import { discordId, url } from "../config/values.ts";
import { failed } from "../doctor/finding.ts";
import { checkModels } from "../doctor/models.ts";
import { GitHubDown } from "../github/github.ts";
import { UserError } from "../platform/user-error.ts";
import { GitFailed } from "../repository/git.ts";
import { setUpDiscord } from "../setup/discord-steps.ts";
import { keepOutOfGit, saveSecret } from "../setup/env-file.ts";
import { setUpGitHub } from "../setup/github-steps.ts";
import { Cancelled, interactive, scripted } from "../setup/guide.ts";
import { type InitFlags, type Interview, withSecret } from "../setup/interview.ts";
import { SettingsFile } from "../setup/settings-file.ts";

export default async function init(flags: InitFlags): Promise<number> {
  checkFlags(flags);
  const asking = Boolean(process.stdin.isTTY && process.stdout.isTTY) && !flags.yes;
  const file = new SettingsFile(resolve(flags.config ?? "bugbot.yaml"));
  const interview = { flags, file, guide: asking ? interactive : scripted };
  const folder = dirname(file.path);
  const { dataDir } = file.resolve([]);
  mkdirSync(folder, { recursive: true });
  if (asking) intro("Setting up bugbot");
  try {
    const ignored = await keepOutOfGit(folder, [join(folder, ".env"), dataDir]);
    if (ignored.length > 0) interview.guide.say(`Added ${ignored.join(" and ")} to .gitignore.`);
    await setUpDiscord(interview);
    await setUpGitHub(interview);
    await setUpModel(interview);
  } catch (error) {
    if ([GitHubDown, GitFailed, DiscordAPIError, HTTPError].some((kind) => error instanceof kind)) {
      throw new UserError(`${(error as Error).message}\nRun \`bugbot init\` again once that is mended.`);
    }
    if (!(error instanceof Cancelled)) throw error;
    cancel("Stopped. The secrets that passed their check are in .env; the settings are as they were.");
    return 130;
  }
  const done = file.save() ? `Wrote ${file.path}.` : `${file.path} needed no change.`;
  (asking ? outro : console.log)(`${done} Next, run \`bugbot doctor\`, then \`bugbot start\`.`);
  return 0;
}

/** These are used before the settings are whole enough to be checked. */
function checkFlags({ guild, discordUrl, githubUrl, modelUrl }: InitFlags): void {
  const given = [
    ["--guild", guild, discordId],
    ["--discord-url", discordUrl, url],
    ["--github-url", githubUrl, url],
    ["--model-url", modelUrl, url],
  ] as const;
  for (const [flag, value, schema] of given) {
    const problem = schema.optional().safeParse(value).error?.issues[0];
    if (problem) throw new UserError(`${flag}: ${problem.message}.`);
  }
}

async function setUpModel(interview: Interview): Promise<void> {
  const { flags, guide, file } = interview;
  const baseUrl = flags.modelUrl ?? process.env.ANTHROPIC_BASE_URL;
  if (baseUrl) saveSecret(dirname(file.path), "ANTHROPIC_BASE_URL", baseUrl);
  const message = "What is the Anthropic API key?";
  await withSecret(interview, { name: "ANTHROPIC_API_KEY", message }, async (secrets) => {
    const finding = await checkModels(file.resolve([]), {
      ...secrets,
      ...(baseUrl && { ANTHROPIC_BASE_URL: baseUrl }),
    });
    if (failed(finding)) throw new UserError(finding.text);
    guide.say(finding.text);
  });
}
