import { readdirSync } from "node:fs";
import { join, parse } from "node:path";
import { systemPrompt } from "../model/prompts.ts";
import { packagePath } from "../platform/package-path.ts";
import { messageOf } from "../platform/user-error.ts";
import type { Role, Settings } from "./settings.ts";
import { nearest } from "./spelling.ts";
import { readOwnersFile } from "./text-file.ts";

/** What is wrong with the owner's prompts. Left unsaid, a misnamed file would simply not be used. */
export function promptProblems(settings: Settings): string[] {
  const folder = settings.promptsDir;
  if (!folder) return [];
  const known = readdirSync(packagePath("rules"));
  let files: string[];
  try {
    files = readdirSync(folder).filter((name) => /^(?!\.|readme\.).*\.(md|markdown|txt)$/i.test(name));
  } catch {
    return [`there is no folder to read at ${folder}. Create it, or remove this setting.`];
  }
  const problems = files.flatMap((name): string[] => {
    if (known.includes(name)) {
      return readOwnersFile(join(folder, name)).trim()
        ? []
        : [`${name} is empty. Write the prompt, or delete the file.`];
    }
    const meant = nearest(`${parse(name).name.replace(/\.md$/i, "")}.md`, known);
    return [`no prompt is named ${name}. ${meant ? `Did you mean ${meant}?` : `The names are ${known.join(", ")}.`}`];
  });
  try {
    for (const role of Object.keys(settings.models)) systemPrompt(role as Role, settings);
  } catch (error) {
    problems.push(messageOf(error));
  }
  return problems;
}
