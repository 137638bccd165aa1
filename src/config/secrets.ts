import { existsSync } from "node:fs";
import { join } from "node:path";
import { parse } from "dotenv";
import { UserError } from "../platform/user-error.ts";
import { nearest } from "./spelling.ts";
import { readOwnersFile } from "./text-file.ts";

export const secretNames = [
  "DISCORD_TOKEN",
  "GITHUB_TOKEN",
  "GITHUB_APP_KEY",
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_BASE_URL",
  "DATABASE_URL",
  "PRODUCTION_DATABASE_URL",
] as const;
export type SecretName = (typeof secretNames)[number];
export type Secrets = Partial<Record<SecretName, string>>;

/** The environment wins over `.env`. Nothing is copied into `process.env`, so no child process can inherit it. */
export function readSecrets(folder: string): Secrets {
  const file = join(folder, ".env");
  // Not Node's parseEnv, which on Node 20 loses the line after an indented comment or a line of spaces.
  const saved = existsSync(file) ? parse(readOwnersFile(file)) : {};
  const secrets: Secrets = {};
  for (const name of secretNames) {
    const value = process.env[name]?.trim() || saved[name]?.trim();
    if (value) secrets[name] = value;
  }
  // A misspelt DATABASE_URL would start the bot on an empty database. Other programs' names may share the file.
  for (const [written, value] of Object.entries(saved)) {
    const meant = nearest(written, secretNames) as SecretName | undefined;
    if (meant && meant !== written && value && !secrets[meant]) {
      throw new UserError(`${file}: bugbot does not read ${written}. Did you mean ${meant}?`);
    }
  }
  return secrets;
}

export function needSecret(secrets: Secrets, name: SecretName): string {
  const value = secrets[name];
  if (!value) throw new UserError(`${name} is not set. Put it in the environment, or in .env beside bugbot.yaml.`);
  return value;
}

/** The exact strings that must never appear in a log, a reply or a pull request. */
export function secretValues(secrets: Secrets): string[] {
  const { ANTHROPIC_BASE_URL: _, ...hidden } = secrets;
  return Object.values(hidden);
}
