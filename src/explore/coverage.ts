import pLimit from "p-limit";
import { type Autopilot, Bounds } from "./bounds.ts";
import { anyOf } from "./phrases.ts";
import type { Sight } from "./sight.ts";

const limits = { remembered: 500, linksPerPage: 40, pageName: 300, probeMs: 5000 };

/** Which pages have been seen, and which have only been linked to. */
export class Coverage {
  readonly #bounds: Bounds;
  readonly #offLimits: RegExp;
  readonly #covered: Set<string>;
  /** Each linked page, and the status with which it looks broken. */
  readonly #linked = new Map<string, number | null>();
  /** Where off-limits links lead. Opening the address would be the same as clicking. */
  readonly #barred = new Set<string>();

  constructor(autopilot: Autopilot, covered: string[]) {
    this.#bounds = new Bounds(autopilot);
    this.#offLimits = anyOf(autopilot.offLimitsControls);
    this.#covered = new Set(covered);
  }

  get covered(): string[] {
    return [...this.#covered].slice(-limits.remembered);
  }

  get unvisited(): string[] {
    return [...this.#linked]
      .filter(([page]) => !this.#covered.has(page) && !this.#barred.has(page))
      .map(([page, status]) => (status ? `${page} (broken link? It answers ${status}. Follow it to check.)` : page));
  }

  /** The pages that this one links to, for the guard to read before `record` lets the explorer see them. */
  linksOf({ url, links }: Sight): string[] {
    if (url === null) return [];
    const harmless = [url, this.#bounds.start.href].map((address) => this.#bounds.pageOf(address));
    const pages = new Set<string>();
    for (const link of links) {
      const page = this.#bounds.pageOf(link.url);
      if (harmless.includes(page) || page.length > limits.pageName) continue;
      if (this.#offLimits.test(link.name)) this.#barred.add(page);
      else pages.add(page);
    }
    return [...pages].filter((page) => !this.#barred.has(page)).slice(0, limits.linksPerPage);
  }

  bars(address: string): boolean {
    const url = URL.parse(address, this.#bounds.start.href);
    return url !== null && this.#barred.has(this.#bounds.pageOf(url.href));
  }

  /** `visited` holds the page's address, and the one that was asked for if that redirected. */
  async record(visited: string[], links: string[], signal: AbortSignal): Promise<void> {
    for (const address of visited) {
      const page = this.#bounds.pageOf(new URL(address, this.#bounds.start).href);
      if (page.length <= limits.pageName) this.#covered.add(page);
    }
    const fresh = links.filter((page) => !this.#linked.has(page) && !this.#covered.has(page));
    for (const page of fresh) this.#linked.set(page, null);
    await pLimit(8).map(fresh, async (page) => this.#linked.set(page, await this.#brokenStatus(page, signal)));
  }

  /** Asks without the login and follows no redirect, so that checking a link cannot do what the link does. */
  async #brokenStatus(page: string, abort: AbortSignal): Promise<number | null> {
    const address = page.startsWith("/") ? this.#bounds.start.origin + page : page;
    const signal = AbortSignal.any([abort, AbortSignal.timeout(limits.probeMs)]);
    const response = await fetch(address, { method: "HEAD", redirect: "manual", signal }).catch(() => null);
    return response && [404, 410, 500].includes(response.status) ? response.status : null;
  }
}
