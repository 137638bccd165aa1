import { join } from "node:path";
import type { BotConfig } from "../bot/assemble.ts";
import { GitHub } from "../github/github.ts";
import { Repository } from "../repository/repository.ts";
import { checkDiscord } from "./discord.ts";
import { check, type Finding, failed } from "./finding.ts";
import { checkGitHub, ciResults, ciSecrets, labels } from "./github.ts";
import { browser, database, production } from "./machine.ts";
import { checkModels } from "./models.ts";
import { baseline, checkSandbox } from "./sandbox.ts";

/** Every check, in turn. One that depends on a failed one is left out. Nothing is posted, pushed or paid for. */
export async function* examine({ file, settings, secrets }: BotConfig): AsyncGenerator<Finding> {
  const { autopilot } = settings;
  yield { name: "Settings", level: "ok", text: `${file} is valid.` };
  yield* await checkDiscord(settings, secrets);
  yield checkModels(settings, secrets);
  yield check("Database", () => database(settings, secrets));
  if (Object.keys(settings.production.queries).length > 0)
    yield check("Production", () => production(settings, secrets));
  if (autopilot) yield check("Browser", () => browser(autopilot));
  const sandbox = await checkSandbox(settings);
  yield sandbox;

  let connected: GitHub | undefined;
  const connect = (): GitHub => (connected ??= new GitHub(settings, secrets));
  const access = await checkGitHub(connect, settings.github);
  yield* access;
  if (access.some((finding) => finding.name === "GitHub" && failed(finding))) return;
  const github = connect();
  yield check("Labels", () => labels(github));

  let code: { repository: Repository; head: { branch: string; commit: string } } | undefined;
  yield check("Fetching", async () => {
    const repository = await Repository.open(join(settings.dataDir, "clone.git"), github.upstream);
    code = { repository, head: await repository.fetchHead(settings.github.branch) };
    return ["ok", `git fetched ${code.head.branch}.`];
  });
  if (!code) return;
  const { repository, head } = code;
  yield check("CI results", () => ciResults(github, head.commit));
  yield check("CI secrets", () => ciSecrets(github, repository, head, Boolean(settings.github.fork)));
  if (sandbox.level === "ok") yield check("Baseline", () => baseline(repository, settings, head.commit));
}
