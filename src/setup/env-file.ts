import { appendFileSync, chmodSync, existsSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { parse } from "dotenv";
import { execa } from "execa";
import type { SecretName } from "../config/secrets.ts";
import { readOwnersFile } from "../config/text-file.ts";
import { UserError } from "../platform/user-error.ts";

/** Sets one value in .env, keeps its other lines, and leaves it readable by its owner alone. */
export function saveSecret(folder: string, name: SecretName, value: string): void {
  const file = join(folder, ".env");
  if (!existsSync(file)) writeFileSync(file, "# bugbot's secrets. Keep this file out of git.\n", { mode: 0o600 });
  chmodSync(file, 0o600);
  const text = readOwnersFile(file);
  if (parse(text)[name] === value) return;
  if (value.includes("'")) throw new UserError(`${name} holds a quotation mark. Paste it again without it.`);
  const line = `${name}='${value.replace(/\r?\n/g, "\\n")}'`;
  const old = new RegExp(`^[ \\t]*(?:export )?${name}[ \\t]*=[ \\t]*(?:"[^"]*"|'[^']*'|.*)`, "gm");
  writeFileSync(file, old.test(text) ? text.replace(old, () => line) : `${text.trimEnd()}\n${line}\n`);
}

/** Inside a git checkout, has git ignore these paths. Gives the lines that it added. */
export async function keepOutOfGit(folder: string, paths: string[]): Promise<string[]> {
  const lines: string[] = [];
  for (const path of paths.map((each) => relative(folder, each)).filter((each) => !each.startsWith(".."))) {
    // 1 means "not ignored"; outside a checkout it is 128.
    const { exitCode } = await execa("git", ["check-ignore", "-q", "--no-index", "--", path], {
      cwd: folder,
      reject: false,
    });
    if (exitCode === 1) lines.push(`/${path}`);
  }
  if (lines.length > 0) appendFileSync(join(folder, ".gitignore"), `\n${lines.join("\n")}\n`);
  return lines;
}
