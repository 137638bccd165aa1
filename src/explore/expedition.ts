import { untrusted } from "../model/prompts.ts";
import { clip, oneLine, storable } from "../platform/text.ts";
import { UserError } from "../platform/user-error.ts";
import type { Image } from "../workshop/contract.ts";
import type { Autopilot } from "./bounds.ts";
import { Coverage } from "./coverage.ts";
import { type Claim, type Finding, fingerprint } from "./finding.ts";
import type { Lookout } from "./lookout.ts";
import { replay } from "./replay.ts";
import type { Sight } from "./sight.ts";
import { describeStep, type Step } from "./steps.ts";
import { BrowserLost, Visit } from "./visit.ts";

// A result stays under the 20,000 characters at which the pool would cut it, closing tag and all.
const limits = { steps: 200, reports: 15, screenshots: 15, snapshot: 12_000, result: 19_000, problems: 12, links: 30 };

export interface Route {
  autopilot: Autopilot;
  lookout: Lookout;
  covered: string[];
  /** Bugs on file. The id is a Finding's fingerprint where there is one. */
  known: { id: string; title: string }[];
  /** Gets each finding at once, so that an exploration that is ended early loses none. */
  found?: (finding: Finding) => Promise<void>;
  signal: AbortSignal;
  progress?: (line: string) => void;
}

/** What the explorer's tools do, and what they have turned up. It takes one call at a time. */
export class Expedition {
  readonly findings: Finding[] = [];
  readonly coverage: Coverage;
  readonly #route: Route;
  readonly #unconfirmed = new Map<string, string>();
  readonly #used = { steps: 0, reports: 0, screenshots: 0 };
  #visit: Visit | undefined;

  constructor(route: Route) {
    this.#route = route;
    this.coverage = new Coverage(route.autopilot, route.covered);
  }

  get unconfirmed(): { title: string; why: string }[] {
    return [...this.#unconfirmed].map(([title, why]) => ({ title, why }));
  }

  /** A site that is down should cost no model call. */
  async setOut(): Promise<void> {
    const failure = await (await this.#browser()).take({ action: "open", url: this.#route.autopilot.url });
    if (failure) {
      throw new UserError(
        `The browser could not load autopilot.url. Check that the site is up, and that any origin it redirects to is in autopilot.origins. ${failure}`,
      );
    }
  }

  async act(steps: Step[]): Promise<string> {
    const spent = this.#spend("steps", steps.length) ?? this.#barred(steps);
    if (spent) return spent;
    const visit = await this.#browser();
    const earlier: Sight["problems"] = [];
    let text = "";
    for (const step of steps) {
      const failure = await visit.take(step);
      const sight = await visit.look();
      // Each page on the way is screened, because its links and problems reach the explorer too.
      const links = this.coverage.linksOf(sight);
      text = [failure && `Failed, so any later steps were skipped. ${failure}`, write(sight)]
        .filter(Boolean)
        .join("\n");
      const withheld = await this.#withheld(sight, [text, "Links:", ...links].join("\n"));
      if (withheld) return withheld;
      const asked = step.action === "open" && !failure ? [step.url] : [];
      if (sight.url) await this.coverage.record([...asked, sight.url], links, this.#route.signal);
      if (failure || step === steps.at(-1)) break;
      earlier.push(...problemsOf(sight));
    }
    const parts = [
      text,
      list("Problems at earlier steps", earlier.slice(0, limits.problems).map(problemLine)),
      list("Links not visited yet", this.coverage.unvisited.slice(0, limits.links)),
    ];
    return untrusted("web page", clip(storable(parts.filter(Boolean).join("\n")), limits.result));
  }

  async screenshot(): Promise<string | { text: string; images: Image[] }> {
    const spent = this.#spend("screenshots", 1);
    if (spent) return spent;
    const visit = await this.#browser();
    const sight = await visit.look();
    if (!sight.url) return "No page is open. Open one first.";
    const images = [await visit.screenshot()];
    return (await this.#withheld(sight, write(sight), images)) ?? { text: "The page as it looks now.", images };
  }

  async report(claim: Claim): Promise<string> {
    const { progress } = this.#route;
    const title = oneLine(storable(claim.title), 120);
    if (this.#isKnown(claim.sameAs, title)) return "That bug is already known. Move on.";
    if (claim.steps[0]?.action !== "open") return 'Start the steps with "open": the replay has a fresh browser.';
    const spent = this.#spend("reports", 1) ?? this.#barred(claim.steps);
    if (spent) return spent;

    progress?.(`Replaying: ${title}`);
    this.#unconfirmed.set(title, "The browser stopped during the replay.");
    const result = await replay(await this.#browser(), claim);
    const { sight } = result;
    const shown = result.outcome === "shown";
    const text = storable(shown ? write(sight) : `${result.why}\n${write(sight)}`);
    // Even the verdict is withheld with the page, or checks would be a way to read it.
    const withheld = await this.#withheld(sight, text, shown ? [result.screenshot] : []);
    if (withheld) {
      this.#unconfirmed.set(title, "The replay ended on a page that did not pass the guard.");
      return `Not confirmed. ${withheld}`;
    }
    if (!shown) {
      this.#unconfirmed.set(title, storable(result.why));
      return `Not confirmed in a fresh browser. Mend the steps or the check, or drop it.\n${untrusted("replay", text)}`;
    }

    this.#unconfirmed.delete(title);
    const id = fingerprint(claim.check, sight);
    if (this.#isKnown(id, title)) return "It happened again, but that bug is already known. Move on.";
    const finding: Finding = {
      fingerprint: id,
      title,
      url: result.url,
      steps: claim.steps,
      stepsText: claim.steps.map((step) => storable(describeStep(step))),
      expected: storable(claim.expected),
      actual: storable(claim.actual),
      screenshot: result.screenshot,
    };
    this.findings.push(finding);
    await this.#route.found?.(finding);
    return `Confirmed and recorded as ${id}.`;
  }

  /** Runs one tool. A page that freezes or crashes the browser costs that call and no more. */
  async surviving<T>(tool: () => Promise<T>): Promise<T | string> {
    try {
      return await tool();
    } catch (error) {
      if (!(error instanceof BrowserLost) || this.#route.signal.aborted) throw error;
      await this.close();
      return "The page froze or crashed the browser. The next step gets a fresh one, so start with open.";
    }
  }

  async close(): Promise<void> {
    await this.#visit?.close();
    this.#visit = undefined;
  }

  async #browser(): Promise<Visit> {
    this.#visit ??= await Visit.start(this.#route.autopilot, this.#route.signal);
    return this.#visit;
  }

  #withheld(sight: Sight, text: string, images?: Image[]): Promise<string | null> {
    return this.#route.lookout.withheld(sight.url ?? this.#route.autopilot.url, text, images);
  }

  #isKnown(id: string | undefined, title: string): boolean {
    const all = [...this.#route.known, ...this.findings.map((found) => ({ ...found, id: found.fingerprint }))];
    return all.some((bug) => bug.id === id || bug.title.toLowerCase() === title.toLowerCase());
  }

  #barred(steps: Step[]): string | null {
    const barred = steps.some((step) => step.action === "open" && this.coverage.bars(step.url));
    return barred ? "No step was taken. The owner put the link to that page off limits." : null;
  }

  #spend(what: "steps" | "reports" | "screenshots", amount: number): string | null {
    if (this.#used[what] + amount > limits[what]) return `The limit of ${limits[what]} ${what} is reached. Wrap up.`;
    this.#used[what] += amount;
    return null;
  }
}

function problemsOf(sight: Sight): Sight["problems"] {
  const blockedLast = sight.problems.toSorted((a, b) => Number(a.kind === "blocked") - Number(b.kind === "blocked"));
  return blockedLast.slice(0, limits.problems);
}

function problemLine({ kind, text }: Sight["problems"][number]): string {
  return `${kind}: ${text}`;
}

function list(heading: string, lines: string[]): string {
  return lines.length === 0 ? "" : [`${heading}:`, ...lines.map((line) => `- ${line}`)].join("\n");
}

function write(sight: Sight): string {
  const page = sight.url
    ? `URL: ${clip(sight.url, 500)}\n${clip(sight.snapshot, limits.snapshot)}`
    : "No page is showing. It did not load, or it is outside the owner's limits.";
  return [page, list("Problems", problemsOf(sight).map(problemLine))].filter(Boolean).join("\n");
}
