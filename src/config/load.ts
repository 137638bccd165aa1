import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { UserError } from "../platform/user-error.ts";
import { explain } from "./explain.ts";
import { promptProblems } from "./prompts-dir.ts";
import { readSecrets, type Secrets } from "./secrets.ts";
import { type Section, type Settings, type SettingsWith, settingsSchema } from "./settings.ts";
import { readOwnersFile } from "./text-file.ts";
import { parseYamlFile } from "./yaml-file.ts";

export interface Config<S extends Section = never> {
  file: string;
  settings: SettingsWith<S>;
  secrets: Secrets;
}

const examples: Record<Section, string> = {
  discord: "guild, forums and botChannel",
  team: "members",
  github: "repo",
  project: "test, such as `test: npm test`",
  autopilot: "url, the staging site",
};

/** Reads the settings and secrets, and insists on just the sections that the command uses. */
export function loadConfig<S extends Section = never>(path: string | undefined, needs: S[] = []): Config<S> {
  const file = resolve(path ?? "bugbot.yaml");
  if (!existsSync(file) && (path !== undefined || needs.length > 0)) {
    throw new UserError(`There is no settings file at ${file}. Run \`bugbot init\`, or pass --config FILE.`);
  }
  const settings = parseSettings(existsSync(file) ? readOwnersFile(file) : "", file);
  const missing = needs.filter((section) => !settings[section]);
  if (missing.length > 0) {
    throw new UserError(missing.map((name) => `${file}: add a "${name}" section with ${examples[name]}.`).join("\n"));
  }
  return { file, settings: settings as SettingsWith<S>, secrets: readSecrets(dirname(file)) };
}

export function parseSettings(source: string, file: string): Settings {
  const { values, refusal } = parseYamlFile(source, file);
  const parsed = settingsSchema.safeParse(values, { reportInput: true });
  if (!parsed.success) throw refusal(explain(parsed.error.issues));
  const settings = withAbsolutePaths(parsed.data, dirname(file));
  const problems = promptProblems(settings).map((text) => ({ path: ["promptsDir"], text: `promptsDir: ${text}` }));
  if (problems.length > 0) throw refusal(problems);
  return settings;
}

function withAbsolutePaths(settings: Settings, folder: string): Settings {
  const absolute = (path: string): string => resolve(folder, path.replace(/^~(?=\/|$)/, homedir()));
  settings.dataDir = absolute(settings.dataDir);
  settings.sandbox.read = settings.sandbox.read.map(absolute);
  settings.sandbox.hide = [...new Set([...settings.sandbox.hide, ".", ".env"].map(absolute))];
  if (settings.promptsDir) settings.promptsDir = absolute(settings.promptsDir);
  if (settings.autopilot?.login) settings.autopilot.login = absolute(settings.autopilot.login);
  return settings;
}
