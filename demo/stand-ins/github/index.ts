import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Faults } from "../faults.ts";
import { type Call, type LoggedRequest, type Reply, serve } from "../http.ts";
import { Accounts, app, botPermissions } from "./accounts.ts";
import { gitPath, serveGit } from "./git-http.ts";
import { type IssueView, People, type PullView } from "./people.ts";
import type { Token } from "./records.ts";
import { serveRest } from "./rest.ts";
import { botLogin, Site } from "./site.ts";

export type { IssueView, PullView };
export { botLogin, botPermissions };

/** `site` holds the repository's settings: `private`, `ruleset`, `roles` and so on. Change them at any time. */
export interface GitHubStandIn extends People {
  url: string;
  repo: string;
  /** The `github` section of bugbot.yaml. */
  settings: { repo: string; apiUrl: string; writeSpacingMs: number };
  /** For GITHUB_TOKEN. Like a real one, it can merge and push to the default branch until a ruleset is set. */
  token: string;
  readOnlyToken: string;
  /** Leave "checks" out of the permissions for a fine-grained token. */
  addToken(token: Partial<Token>): string;
  /** For github.appId and GITHUB_APP_KEY. */
  app(): Promise<{ appId: number; key: string }>;
  expireAppTokens(): void;
  faults: Faults;
  requests: LoggedRequest[];
  rejected: string[];
  /** Returns a function that stops listening. */
  onChange(listener: () => void): () => void;
  close(): Promise<void>;
}

/** GitHub's REST API and git over HTTP, on loopback. `seed` is a folder of files or a git repository; it is only read. */
export async function startGitHub(o: { seed: string; repo?: string }): Promise<GitHubStandIn> {
  const { seed, repo = "studio/game" } = o;
  const site = new Site(await mkdtemp(join(tmpdir(), "bugbot-github-")), repo);
  const removeFiles = (): Promise<void> => rm(site.root, { recursive: true, force: true, maxRetries: 3 });
  await site.seed(seed).catch(async (error: unknown) => {
    await removeFiles();
    throw error;
  });
  const people = new People(site);
  const accounts = new Accounts();
  const rejected: string[] = [];
  const server = await serve(async (call) => {
    if (gitPath.test(call.url.pathname)) return serveGit(site, accounts, call);
    return (await servePage(people, call)) ?? serveRest(site, accounts, call, rejected);
  });
  site.url = server.url;

  const addToken = (token: Partial<Token>): string =>
    accounts.issue({ login: botLogin, permissions: botPermissions, ...token });
  return Object.assign(people, {
    url: server.url,
    repo,
    settings: { repo, apiUrl: server.url, writeSpacingMs: 0 },
    token: addToken({}),
    readOnlyToken: addToken({ permissions: { contents: "read" } }),
    addToken,
    app: async () => ({ appId: app.id, key: await accounts.appKey() }),
    expireAppTokens: () => accounts.expireAppTokens(),
    faults: server.faults,
    requests: server.requests,
    rejected,
    onChange: (listener: () => void) => {
      site.events.on("change", listener);
      return () => void site.events.off("change", listener);
    },
    close: async () => {
      await server.close();
      await site.inTurn(removeFiles);
    },
  });
}

/** Where an `html_url` leads: the item as plain text. */
async function servePage(people: People, call: Call): Promise<Reply | null> {
  if (!call.url.pathname.startsWith(`/${people.site.name}/`)) return null;
  const items: (IssueView & { diff?: string })[] = [...people.issues(), ...(await people.pulls())];
  const item = items.find(({ url }) => url === call.url.href);
  const headers = { "content-type": "text/plain; charset=utf-8", "x-content-type-options": "nosniff" };
  return item ? { status: 200, headers, body: `${item.title}\n\n${item.body}\n\n${item.diff ?? ""}` } : null;
}
