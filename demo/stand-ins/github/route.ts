import type { z } from "zod";
import type { Call, Reply } from "../http.ts";
import { Refusal, type Scope, type Token } from "./records.ts";
import type { Site } from "./site.ts";

export interface Asked {
  site: Site;
  call: Call;
  token: Token;
  /** What the route's pattern captured, decoded. */
  first: string;
  second: string;
}

/** The path is below /repos/{owner}/{repo}. GET needs the scope at "read", the other methods at "write". */
export type Route = [method: string, path: RegExp, scope: Scope, answer: (asked: Asked) => Reply | Promise<Reply>];

export const repositoryId = 1;

export function ok(body: unknown, status: number = 200): Reply {
  return { status, body };
}

export function bodyOf<T>(call: Call, schema: z.ZodType<T>): T {
  let json: unknown;
  try {
    json = JSON.parse(call.body.toString() || "{}");
  } catch {
    throw new Refusal(400, "Problems parsing JSON", { malformed: true });
  }
  return valid(json, schema);
}

export function queryOf<T>(call: Call, schema: z.ZodType<T>): T {
  return valid(Object.fromEntries(call.url.searchParams), schema);
}

function valid<T>(value: unknown, schema: z.ZodType<T>): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const errors = parsed.error.issues.map(({ path, message }) => ({ field: path.join("."), code: "invalid", message }));
  throw new Refusal(422, "Validation Failed", { errors, malformed: true });
}

/** One page, with a Link to the next. As on GitHub, the link names the repository by id. */
export function paged<T>({ site, call }: Asked, all: T[], wrap: (page: T[]) => unknown = (page) => page): Reply {
  const { searchParams } = call.url;
  if (searchParams.has("page") && !searchParams.has("after")) {
    throw new Refusal(422, "Pagination with the page parameter is not supported; follow the Link header", {
      malformed: true,
    });
  }
  const size = Math.min(Number(searchParams.get("per_page")) || 30, 100);
  const start = Number(Buffer.from(searchParams.get("after") ?? "", "base64url").toString());
  const body = wrap(all.slice(start, start + size));
  if (start + size >= all.length) return ok(body);
  const next = new URL(call.url);
  next.pathname = next.pathname.replace(/\/repos\/[^/]+\/[^/]+/, `/repositories/${repositoryId}`);
  next.searchParams.set("after", Buffer.from(String(start + size)).toString("base64url"));
  return { ...ok(body), headers: { link: `<${site.url}${next.pathname}${next.search}>; rel="next"` } };
}

export function needPush({ site, token }: Asked): void {
  if (!site.mayPush(token.login)) throw new Refusal(403, "Must have push access to repository");
}
