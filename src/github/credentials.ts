import { createPrivateKey } from "node:crypto";
import { readFileSync } from "node:fs";
import { createAppAuth } from "@octokit/auth-app";
import type { Octokit } from "@octokit/rest";
import { needSecret, type Secrets } from "../config/secrets.ts";
import type { SettingsWith } from "../config/settings.ts";
import { UserError } from "../platform/user-error.ts";

export interface Credentials {
  /** For the REST API. `renew` asks for a fresh one, where that is possible. */
  token(renew: boolean): Promise<string>;
  gitToken(repo: string, contents: "read" | "write"): Promise<string>;
  login(): Promise<string>;
}

export function credentialsFor(settings: SettingsWith<"github">, secrets: Secrets, octokit: Octokit): Credentials {
  const { appId, repo } = settings.github;
  if (appId) return appCredentials(appId, readKey(needSecret(secrets, "GITHUB_APP_KEY")), repo, octokit);
  if (secrets.GITHUB_APP_KEY && !secrets.GITHUB_TOKEN) {
    throw new UserError("GITHUB_APP_KEY is set, but github.appId is not. Add the App's id to bugbot.yaml.");
  }
  const token = needSecret(secrets, "GITHUB_TOKEN");
  // fetch would refuse such a header with an error that quotes it.
  if (/[^!-~]/.test(token)) throw new UserError("GITHUB_TOKEN holds a space or an odd character. Paste it again.");
  return {
    token: async () => token,
    gitToken: async () => token,
    login: async () => (await octokit.users.getAuthenticated()).data.login,
  };
}

export function ownerAndName(fullName: string): { owner: string; repo: string } {
  const [owner = "", repo = ""] = fullName.split("/");
  return { owner, repo };
}

function appCredentials(appId: number, privateKey: string, home: string, octokit: Octokit): Credentials {
  const auth = createAppAuth({ appId, privateKey, request: octokit.request });
  const installations = new Map<string, number>();

  async function asApp(): Promise<{ headers: { authorization: string } }> {
    return { headers: { authorization: `bearer ${(await auth({ type: "app" })).token}` } };
  }

  async function mint(fullName: string, refresh: boolean, permissions?: Record<string, string>): Promise<string> {
    const where = ownerAndName(fullName);
    const installationId =
      installations.get(fullName) ?? (await octokit.apps.getRepoInstallation({ ...where, ...(await asApp()) })).data.id;
    // Kept only while it works: an App that is installed again gets a new id.
    installations.delete(fullName);
    const scope = { installationId, repositoryNames: [where.repo], permissions };
    const { token } = await auth({ type: "installation", ...scope, refresh });
    installations.set(fullName, installationId);
    return token;
  }

  return {
    token: (renew) => mint(home, renew),
    // git cannot come back for another token, so it always gets a new one.
    gitToken: (repo, contents) => mint(repo, true, { contents }),
    login: async () => `${(await octokit.apps.getAuthenticated(await asApp())).data?.slug}[bot]`,
  };
}

function readKey(value: string): string {
  try {
    const pem = value.includes("-----BEGIN") ? value.replaceAll("\\n", "\n") : readFileSync(value);
    return createPrivateKey(pem).export({ type: "pkcs8", format: "pem" }).toString();
  } catch {
    // The cause is left out, since it may quote the key.
    throw new UserError(
      "GITHUB_APP_KEY is not a private key. Give the full path of the App's .pem file, or its whole text with \\n for each line break.",
    );
  }
}
