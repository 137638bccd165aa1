import type { SettingsWith } from "../config/settings.ts";
import type { Remote } from "../repository/repository.ts";

export function remoteOf(settings: SettingsWith<"github">, repo: string, token?: () => Promise<string>): Remote {
  const url = `${gitRoot(settings.github)}/${repo}.git`;
  if (!token) return { url };
  return {
    url,
    authorization: async () => `Basic ${Buffer.from(`x-access-token:${await token()}`).toString("base64")}`,
  };
}

/** For a runner, which only fetches. A public repository needs no token. */
export function readOnlyRemote(settings: SettingsWith<"github">, token?: string): Remote {
  return remoteOf(settings, settings.github.repo, token ? async () => token : undefined);
}

/** Enterprise Server keeps its API under /api/v3; github.com and ghe.com keep it on an "api." host. */
function gitRoot({ gitUrl, apiUrl }: SettingsWith<"github">["github"]): string {
  const root = (gitUrl ?? apiUrl).replace(/\/+$/, "");
  if (gitUrl) return root;
  return root.endsWith("/api/v3") ? root.slice(0, -"/api/v3".length) : root.replace("://api.", "://");
}
