import { createHash } from "node:crypto";
import { z } from "zod";
import type { Call, Reply } from "../http.ts";
import { type Accounts, allows, app, botPermissions, reaches } from "./accounts.ts";
import { ciRoutes, logPath, serveLog } from "./ci-routes.ts";
import { issueRoutes } from "./issue-routes.ts";
import { markReady, pullRoutes } from "./pull-routes.ts";
import { Refusal, type Scope, type Token } from "./records.ts";
import { userJson } from "./render.ts";
import { repositoryRoutes } from "./repository-routes.ts";
import { bodyOf, ok, type Route, repositoryId } from "./route.ts";
import type { Site } from "./site.ts";

const routes: Route[] = [...repositoryRoutes, ...issueRoutes, ...pullRoutes, ...ciRoutes];

/** The API answers at the root, as on github.com, and under /api/v3, as on Enterprise Server. */
export async function serveRest(site: Site, accounts: Accounts, call: Call, rejected: string[]): Promise<Reply> {
  try {
    return withEtag(call, await site.inTurn(() => answer(site, accounts, call)));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { errors, headers, malformed } = error.extra;
    const body = { message: error.message, errors };
    if (malformed) rejected.push(`${call.method} ${call.target}: ${JSON.stringify(body)}`);
    return { status: error.status, headers, body };
  }
}

function withEtag(call: Call, reply: Reply): Reply {
  if (call.method !== "GET" || reply.status !== 200) return reply;
  const hashed = JSON.stringify([call.headers.authorization, reply.body]);
  const etag = `W/"${createHash("sha256").update(hashed).digest("hex")}"`;
  if (call.headers["if-none-match"] === etag) return { status: 304, headers: { etag } };
  return { ...reply, headers: { ...reply.headers, etag } };
}

async function answer(site: Site, accounts: Accounts, call: Call): Promise<Reply> {
  const path = call.url.pathname.replace(/^\/api\/v3(?=\/)/, "");
  const log = logPath.exec(path)?.[1];
  if (log) return serveLog(site, log);
  const { "x-github-api-version": version = "2022-11-28", "user-agent": agent, authorization } = call.headers;
  if (version !== "2022-11-28" && version !== "2026-03-10") {
    throw new Refusal(400, `API version ${version} is not supported`, { malformed: true });
  }
  if (!agent) throw new Refusal(403, "Requests must have a User-Agent header", { malformed: true });
  if (/^\/app(\/|$)|\/installation$/.test(path)) return answerApp(site, accounts, call, path);

  const token = accounts.find(/^(?:token|bearer) (.+)/i.exec(authorization ?? "")?.[1] ?? "");
  if (!token) throw new Refusal(401, "Bad credentials");
  if (call.method === "GET" && path === "/user") {
    if (token.login.endsWith("[bot]")) throw new Refusal(403, "Resource not accessible by integration");
    return ok(userJson(token.login));
  }
  if (call.method === "POST" && path === "/graphql") {
    need(token, "pull_requests", "write");
    return markReady({ site, call, token, first: "", second: "" });
  }

  const [, name, id, rest = ""] = /^\/(?:repos\/([^/]+\/[^/]+)|repositories\/(\d+))(.*)$/.exec(path) ?? [];
  const here = name?.toLowerCase() === site.name.toLowerCase() || Number(id) === repositoryId;
  if (!here || (site.private && !reaches(token, site.name))) throw new Refusal(404, "Not Found");
  for (const [method, pattern, scope, respond] of routes) {
    const found = method === call.method && pattern.exec(rest);
    if (!found) continue;
    need(token, scope, method === "GET" ? "read" : "write");
    const [first = "", second = ""] = found.slice(1).map(decodeURIComponent);
    return respond({ site, call, token, first, second });
  }
  throw new Refusal(404, "Not Found", { malformed: true });
}

function need(token: Token, scope: Scope, level: "read" | "write"): void {
  if (allows(token, scope, level)) return;
  const holder = token.login.endsWith("[bot]") ? "integration" : "personal access token";
  const headers = { "x-accepted-github-permissions": `${scope}=${level}` };
  throw new Refusal(403, `Resource not accessible by ${holder}`, { headers });
}

async function answerApp(site: Site, accounts: Accounts, call: Call, path: string): Promise<Reply> {
  await accounts.checkJwt(call.headers.authorization);
  const request = `${call.method} ${path}`;
  if (request === "GET /app") return ok({ id: app.id, slug: app.slug });
  if ([...site.repositories.keys()].some((name) => request === `GET /repos/${name}/installation`)) {
    return ok({ id: app.installation });
  }
  if (request !== `POST /app/installations/${app.installation}/access_tokens`) throw new Refusal(404, "Not Found");

  const wanted = z.object({
    repositories: z.array(z.string()),
    permissions: z.record(z.string(), z.enum(["read", "write"])),
  });
  const { repositories, permissions = botPermissions } = bodyOf(call, wanted.partial());
  if (
    Object.entries(permissions).some(
      ([scope, level]) => !allows({ permissions: botPermissions }, scope as Scope, level),
    )
  ) {
    throw new Refusal(422, "The permissions requested are not granted to this installation.");
  }
  const token = accounts.issue({ login: `${app.slug}[bot]`, permissions, repositories });
  return ok({ token, permissions, expires_at: new Date(Date.now() + 3_600_000).toISOString() }, 201);
}
