import { posix } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import type { SettingsWith } from "../config/settings.ts";
import { exactly } from "../guard/pattern.ts";

export type Autopilot = SettingsWith<"autopilot">["autopilot"];

/** Servers differ in how they read a path, so all its spellings count as one. */
function route(url: URL): string {
  return posix.normalize(percentDecode(url.pathname).replaceAll("\\", "/")) + percentDecode(url.search + url.hash);
}

/** "/admin" covers /admin/users, /admin?x and /admin.json, but not /administer. "*" stands for anything. */
function pathPattern(entry: string, origin: string): RegExp {
  const prefix = route(new URL(entry, origin)).replace(/\/\**$/, "");
  return new RegExp(`^${prefix.split(/\*+/).map(exactly).join(".*")}(?!\\w)`, "is");
}

/** Where the owner lets the browser go. */
export class Bounds {
  readonly start: URL;
  readonly #origins: URL[];
  readonly #paths: RegExp[];

  constructor(autopilot: Autopilot) {
    this.start = new URL(autopilot.url);
    this.#origins = [this.start, ...autopilot.origins.map((origin) => new URL(origin))];
    this.#paths = autopilot.offLimitsPaths.map((entry) => pathPattern(entry, this.start.origin));
  }

  /** Why this address may not be requested, or null if it may. */
  refusal(address: string): string | null {
    const url = URL.parse(address.replace(/^ws/, "http"));
    if (!url || !this.#origins.some(({ protocol, host }) => protocol === url.protocol && host === url.host)) {
      return "it is outside the listed origins";
    }
    return this.#paths.some((pattern) => pattern.test(route(url))) ? "the owner put that path off limits" : null;
  }

  /** The listed origin behind a tunnel's "host:port", if there is one. */
  tunnel(authority: string): { host: string; port: number } | null {
    for (const { hostname, port: stated, protocol } of this.#origins) {
      const port = Number(stated || (protocol === "https:" ? 443 : 80));
      if (authority === `${hostname}:${port}`) return { host: hostname.replace(/^\[|\]$/g, ""), port };
    }
    return null;
  }

  /** A page's short name. A fragment counts only when it is a client-side route. */
  pageOf(address: string): string {
    const { origin, pathname, search, hash } = new URL(address);
    return (origin === this.start.origin ? "" : origin) + pathname + search + (/^#!?\//.test(hash) ? hash : "");
  }
}
