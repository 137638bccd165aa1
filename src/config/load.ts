import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { type Document, isMap, isScalar, LineCounter, parseDocument, visit } from "yaml";
import type { z } from "zod";
import { messageOf, UserError } from "../platform/user-error.ts";
import { readSecrets, type Secrets } from "./secrets.ts";
import { type Section, type Settings, type SettingsWith, settingsSchema } from "./settings.ts";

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
  const settings = parseSettings(existsSync(file) ? readText(file) : "", file);
  const missing = needs.filter((section) => !settings[section]);
  if (missing.length > 0) {
    throw new UserError(missing.map((name) => `${file}: add a "${name}" section with ${examples[name]}.`).join("\n"));
  }
  return { file, settings: settings as SettingsWith<S>, secrets: readSecrets(dirname(file)) };
}

function readText(file: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    throw new UserError(`Cannot read ${file}: ${messageOf(error)}. It must be a text file saved as UTF-8.`);
  }
}

export function parseSettings(source: string, file: string): Settings {
  const lines = new LineCounter();
  const document = parseDocument(source, { intAsBigInt: true, lineCounter: lines, prettyErrors: false, merge: true });
  const at = (offset: number): string => `${file}:${lines.linePos(offset).line || 1}`;
  const [broken] = document.errors;
  if (broken) throw new UserError(`${at(broken.pos[0])}: ${broken.message}. Mend the YAML on that line.`);

  // A key whose value was commented out means "use the default".
  visit(document, { Pair: (_, { value }) => (isScalar(value) && value.value === null ? visit.REMOVE : undefined) });
  const parsed = settingsSchema.safeParse(document.toJS() ?? {}, { reportInput: true });
  if (!parsed.success) {
    const problems = parsed.error.issues.flatMap(explain);
    throw new UserError(problems.map(({ path, text }) => `${at(offsetOf(document, path))}: ${text}`).join("\n"));
  }
  return withAbsolutePaths(parsed.data, dirname(file));
}

function explain(issue: z.core.$ZodIssue): { path: PropertyKey[]; text: string }[] {
  const { path } = issue;
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => ({
      path: [...path, key],
      text: `unknown setting "${[...path, key].join(".")}". Check its spelling and case against docs/settings.md.`,
    }));
  }
  const name = path.join(".") || "the file";
  const absent = issue.code === "invalid_type" && issue.input === undefined;
  return [{ path, text: absent ? `"${name}" is missing. Add it.` : `${name}: ${issue.message}.` }];
}

/** Where the key stands, or else its nearest parent. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const key = isMap(parent) && parent.items.find((pair) => String(pair.key) === String(path.at(-1)))?.key;
  return (isScalar(key) ? key.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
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
