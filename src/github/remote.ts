import type { SettingsWith } from "../config/settings.ts";
import type { Remote } from "../repository/repository.ts";
import { GitHubDown } from "./errors.ts";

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

/** Makes only the first request of a push, which changes nothing and is refused without write access. */
export async function acceptsPushes({ url, authorization }: Remote): Promise<boolean> {
  const { ok, status, body } = await fetch(`${url}/info/refs?service=git-receive-pack`, {
    headers: authorization && { authorization: await authorization() },
    redirect: "manual",
    signal: AbortSignal.timeout(20_000),
  }).catch(() => new Response(null, { status: 503 }));
  await body?.cancel();
  if (status >= 500) throw new GitHubDown(`${url} did not answer. Check the network and github.gitUrl.`);
  return ok;
}

/** Enterprise Server keeps its API under /api/v3; github.com and ghe.com keep it on an "api." host. */
function gitRoot({ gitUrl, apiUrl }: SettingsWith<"github">["github"]): string {
  const root = (gitUrl ?? apiUrl).replace(/\/+$/, "");
  if (gitUrl) return root;
  return root.endsWith("/api/v3") ? root.slice(0, -"/api/v3".length) : root.replace("://api.", "://");
}
