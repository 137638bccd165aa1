import type { Settings } from "../config/settings.ts";
import { ownBranch } from "../repository/own-branch.ts";

export interface Outgoing {
  method: string;
  url: string;
  body?: unknown;
}

/** `item` is an issue or pull request that the request would change; the caller checks whose it is. */
export type Verdict = { allowed: false } | { allowed: true; item?: { number: number; mustBeOurs: boolean } };

type Body = Record<string, unknown>;
type Route = [method: string, path: RegExp, fields?: string[], check?: (body: Body) => boolean];

/** Rule 1: all that the bot may ask of its repository. Nothing here merges, approves, marks ready or moves a ref. */
const repositoryRoutes: Route[] = [
  ["GET", /^$/],
  ["GET", /^\/(issues|pulls)(\/\d+(\/comments|\/reviews)?)?$/],
  ["GET", /^\/(labels|releases|rulesets\/\d+|collaborators\/[^/]+\/permission)$/],
  ["GET", /^\/(rules\/)?branches\/[^/]+$/],
  ["GET", /^\/commits\/[0-9a-f]+\/(status|check-runs)$/],
  ["GET", /^\/actions\/(runs|runs\/\d+\/jobs|jobs\/\d+\/logs|permissions\/workflow)$/],
  ["POST", /^\/labels$/, ["name", "color", "description"]],
  ["POST", /^\/issues$/, ["title", "body", "labels"]],
  ["POST", /^\/issues\/(\d+)\/comments$/, ["body"]],
  ["POST", /^\/issues\/(\d+)\/labels$/, ["labels"]],
  ["DELETE", /^\/issues\/(\d+)\/labels\/[^/]+$/],
  ["POST", /^\/pulls$/, ["title", "body", "head", "head_repo", "base", "draft", "maintainer_can_modify"], isOwnDraft],
  ["PATCH", /^\/pulls\/(\d+)$/, ["title", "body"]],
];

const signInRoutes: Route[] = [
  ["GET", /^\/(user|app|repos\/[^/]+\/[^/]+\/installation)$/],
  ["POST", /^\/app\/installations\/\d+\/access_tokens$/, ["repositories", "permissions"]],
];

function isOwnDraft({ draft, head, base }: Body): boolean {
  const branch = String(head).replace(/^[\w-]+:/, "");
  return draft === true && ownBranch.test(branch) && branch !== base;
}

/** Judges the URL as fetch will send it, with its dot segments resolved. */
export function judge(request: Outgoing, github: NonNullable<Settings["github"]>): Verdict {
  const { origin, pathname } = new URL(request.url);
  const path = below(`${origin}${pathname}`, new URL(github.apiUrl).href.replace(/\/+$/, ""));
  if (path === undefined) return { allowed: false };
  if (match(signInRoutes, request, path)) return { allowed: true };

  // GitHub's links to further pages name the repository by its id.
  const byId = request.method === "GET" ? /^\/repositories\/\d+/.exec(path)?.[0] : undefined;
  const rest = below(path, byId ?? `/repos/${github.repo}`);
  const found = rest === undefined ? null : match(repositoryRoutes, request, rest);
  if (!found) return { allowed: false };
  if (request.method === "GET" || !found[1]) return { allowed: true };
  return { allowed: true, item: { number: Number(found[1]), mustBeOurs: request.method === "PATCH" } };
}

function below(path: string, prefix: string): string | undefined {
  return `${path}/`.toLowerCase().startsWith(`${prefix.toLowerCase()}/`) ? path.slice(prefix.length) : undefined;
}

function match(routes: Route[], request: Outgoing, path: string): RegExpExecArray | null {
  // GitHub also reads a write's fields from its query.
  if (request.method !== "GET" && new URL(request.url).search) return null;
  const body: Body = Object(request.body);
  for (const [method, pattern, fields = [], check] of routes) {
    const found = method === request.method ? pattern.exec(path) : null;
    if (found) return Object.keys(body).every((key) => fields.includes(key)) && (check?.(body) ?? true) ? found : null;
  }
  return null;
}
