import { join } from "node:path";
import type { SettingsWith } from "../config/settings.ts";
import { repository } from "../config/values.ts";
import { GitHub, GitHubDown } from "../github/github.ts";
import { UserError } from "../platform/user-error.ts";
import { Repository } from "../repository/repository.ts";
import { type Interview, mayCreate, withSecret } from "./interview.ts";
import { type Commands, suggestCommands } from "./suggest.ts";

const token = {
  name: "GITHUB_TOKEN",
  message:
    "What is the GitHub token? It needs write on Contents, Issues and Pull requests, and read on Actions and Commit statuses.",
} as const;
const appKey = { name: "GITHUB_APP_KEY", message: "What is the full path of the App's .pem file?" } as const;

export async function setUpGitHub(interview: Interview): Promise<void> {
  const { flags, guide, file } = interview;
  const askForRepo = async (): Promise<string> =>
    guide.text({
      message: "Which GitHub repository? Give owner/name or its URL.",
      instead: "pass --repo",
      suggestion: file.get("github.repo"),
      problem: (typed) => repository.safeParse(typed).error?.issues[0]?.message,
    });
  const setRepo = (typed: string): void => file.set("github.repo", repository.safeParse(typed).data ?? typed);
  if (flags.repo || !file.get("github.repo")) setRepo(flags.repo ?? (await askForRepo()));
  file.set("github.fork", flags.fork);
  file.set("github.appId", flags.appId);
  file.set("github.apiUrl", flags.githubUrl);
  const settings = (): SettingsWith<"github"> => file.resolve(["github"]) as SettingsWith<"github">;

  const github = await withSecret(interview, settings().github.appId ? appKey : token, async (secrets, _, again) => {
    // GitHub answers a wrong name and a token without access alike.
    if (again) setRepo(await askForRepo());
    const { repo, fork = repo } = settings().github;
    const connected = new GitHub(settings(), secrets);
    try {
      await connected.about();
      if (await connected.canPush()) return connected;
    } catch (error) {
      throw error instanceof GitHubDown ? new UserError(error.message) : error;
    }
    throw new UserError(`The bot cannot push to ${fork}. Give it the permission Contents: write there.`);
  });
  guide.say(`The bot can read ${settings().github.repo} and push branches.`);

  const missing = (await github.missingLabels()).join(", ");
  if (missing && (await mayCreate(interview, `Create the labels ${missing}?`))) {
    await guide.untilRight(() => github.ensureLabels());
    guide.say("Created the labels.");
  }
  await chooseCommands(interview, () => readManifest(settings(), github));
}

async function readManifest(
  { dataDir, github: { branch } }: SettingsWith<"github">,
  github: GitHub,
): Promise<Commands> {
  const clone = await Repository.open(join(dataDir, "clone.git"), github.upstream);
  const { commit } = await clone.fetchHead(branch);
  const names = (await clone.trees.list(commit)).map(({ path }) => path).filter((path) => !path.includes("/"));
  const manifests = await clone.files(commit, ["package.json"]);
  return suggestCommands(names, manifests.find(({ path }) => path === "package.json")?.text);
}

async function chooseCommands({ flags, guide, file }: Interview, suggest: () => Promise<Commands>): Promise<void> {
  let { setup, checks, test } = flags;
  if (!test && !file.get("project.test")) {
    guide.say("Fetching the repository, to suggest its commands.");
    const suggested = await suggest();
    setup ??=
      file.get("project.setup") ?? (await guide.optionalText("What installs the dependencies?", suggested.setup));
    if (!checks && !file.get("project.checks")) {
      const typed = await guide.optionalText(
        "What else must pass, such as a type check?",
        suggested.checks?.join(" && "),
      );
      checks = typed ? [typed] : [];
    }
    test = await guide.text({ message: "What runs the tests?", instead: "pass --test", suggestion: suggested.test });
  }
  file.set("project.setup", setup);
  file.set("project.checks", checks);
  file.set("project.test", test);
}
