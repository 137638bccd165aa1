import { dirname } from "node:path";
import { readSecrets, type SecretName, type Secrets } from "../config/secrets.ts";
import { saveSecret } from "./env-file.ts";
import type { Guide } from "./guide.ts";
import type { SettingsFile } from "./settings-file.ts";

export interface InitFlags {
  config?: string;
  yes?: boolean;
  create?: boolean;
  guild?: string;
  bugs?: string;
  features?: string;
  questions?: string;
  botChannel?: string;
  teamChannels?: string[];
  team?: string[];
  repo?: string;
  fork?: string;
  appId?: string;
  setup?: string;
  checks?: string[];
  test?: string;
  discordUrl?: string;
  githubUrl?: string;
  modelUrl?: string;
}

/** What each step of `init` works with. A flag wins, then what the file already says; only the rest is asked. */
export interface Interview {
  flags: InitFlags;
  guide: Guide;
  file: SettingsFile;
}

export async function mayCreate({ flags, guide }: Interview, message: string): Promise<boolean> {
  return flags.create || guide.confirm(message);
}

/** Finds or asks for a secret until `use` accepts it, and saves it then, so that it need not be pasted twice. */
export function withSecret<T>(
  { guide, file }: Interview,
  secret: { name: SecretName; message: string },
  use: (secrets: Secrets, value: string, again: boolean) => Promise<T>,
): Promise<T> {
  const { name, message } = secret;
  const folder = dirname(file.path);
  const secrets = readSecrets(folder);
  return guide.untilRight(async (again) => {
    const known = secrets[name];
    const keep = known && !(again && (await guide.confirm(`Give another ${name}?`)));
    const value = keep ? known : await guide.secret({ message, instead: `set ${name} in the environment or in .env` });
    secrets[name] = value;
    const result = await use(secrets, value, again);
    saveSecret(folder, name, value);
    if (readSecrets(folder)[name] !== value && !keep) guide.warn(`Unset ${name} in your shell: it wins over .env.`);
    return result;
  });
}
