import { loadConfig } from "../config/load.ts";
import { secretNames } from "../config/secrets.ts";

export default function config(options: { config?: string }): void {
  const { settings, secrets } = loadConfig(options.config ?? "bugbot.yaml");
  const masked = Object.fromEntries(secretNames.map((name) => [name, secrets[name] ? "********" : null]));
  console.log(JSON.stringify({ ...settings, secrets: masked }, null, 2));
}
