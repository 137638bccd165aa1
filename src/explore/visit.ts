import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import type { Frame, Page, Request } from "playwright-core";
import { maskTokens } from "../guard/mask.ts";
import { clip, oneLine } from "../platform/text.ts";
import { messageOf, UserError } from "../platform/user-error.ts";
import type { Image } from "../workshop/contract.ts";
import { type Autopilot, Bounds } from "./bounds.ts";
import { type Chromium, launchChromium } from "./chromium.ts";
import { operate } from "./controls.ts";
import { loginValues, spellings } from "./login.ts";
import { anyOf } from "./phrases.ts";
import { type Problem, watchProblems } from "./problems.ts";
import { framesInBounds, readFrame, type Sight } from "./sight.ts";
import { describeStep, type Step } from "./steps.ts";

const limits = { actionMs: 10_000, loadMs: 30_000, frozenMs: 60_000, quietMs: 150, settleMs: 3000, problems: 20 };

/** The browser crashed, froze or was closed. The cause may quote the page, so it stays out of the message. */
export class BrowserLost extends UserError {
  constructor(cause: unknown) {
    super("The browser froze or crashed on the staging site. Check that the site works in Chromium.", { cause });
  }
}

interface Outing {
  chromium: Chromium;
  autopilot: Autopilot;
  login: string[];
  signal: AbortSignal;
}

/** One fresh visitor on the site. */
export class Visit {
  readonly #outing: Outing;
  readonly #leave: () => Promise<void>;
  readonly #first: Page;
  readonly #bounds: Bounds;
  readonly #offLimits: RegExp;
  readonly #login: Set<string>;
  readonly #loading = new Set<Request>();
  #problems: Problem[] = [];
  #lastTraffic = 0;
  #followPopups = false;
  #closing: Promise<void> | undefined;
  readonly #unlisten: () => void;

  static async start(autopilot: Autopilot, signal: AbortSignal): Promise<Visit> {
    signal.throwIfAborted();
    const login = await loginValues(autopilot.login);
    const chromium = await launchChromium(autopilot);
    try {
      return await Visit.#enter({ chromium, autopilot, login, signal }, chromium.close);
    } catch (error) {
      await chromium.close();
      throw error;
    }
  }

  /** A visitor with none of this one's cookies, storage or cache. It shares only the process, which is slow to start. */
  another(): Promise<Visit> {
    return this.#unlessFrozen(() => Visit.#enter(this.#outing));
  }

  static async #enter(outing: Outing, leave?: () => Promise<void>): Promise<Visit> {
    const context = await outing.chromium.newContext();
    const page = await context.newPage();
    outing.signal.throwIfAborted();
    return new Visit(outing, page, leave ?? (() => context.close()));
  }

  private constructor(outing: Outing, page: Page, leave: () => Promise<void>) {
    const { autopilot, login, signal } = outing;
    this.#outing = outing;
    this.#leave = leave;
    this.#first = page;
    this.#bounds = new Bounds(autopilot);
    this.#offLimits = anyOf(autopilot.offLimitsControls);
    this.#login = new Set(login);
    const context = page.context();
    const abort = (): void => void this.close().catch(() => {});
    context.setDefaultTimeout(limits.actionMs);
    context.setDefaultNavigationTimeout(limits.loadMs);
    watchProblems(context, this.#bounds, (problem) => {
      const alike = this.#problems.filter(({ kind }) => kind === problem.kind);
      if (alike.length < limits.problems && !alike.some(({ text }) => text === problem.text)) {
        this.#problems.push(problem);
      }
    });
    const ended = (request: Request): void => {
      this.#loading.delete(request);
      this.#lastTraffic = Date.now();
    };
    page.on("crash", abort);
    context.on("request", (request) => this.#loading.add(request));
    context.on("requestfinished", ended).on("requestfailed", ended);
    signal.addEventListener("abort", abort);
    this.#unlisten = (): void => signal.removeEventListener("abort", abort);
  }

  /** A pop-up that a control opened takes over until the next "open". */
  get #page(): Page {
    return (this.#followPopups && this.#first.context().pages().at(-1)) || this.#first;
  }

  get #frames(): Frame[] {
    return framesInBounds(this.#page, this.#bounds);
  }

  /** Why the step failed, or null. The reason may quote the page. */
  take(step: Step): Promise<string | null> {
    return this.#unlessFrozen(async () => {
      this.#problems = [];
      this.#loading.clear();
      const failure = await this.#perform(step).then(() => null, messageOf);
      await this.#settle();
      if (failure === null) return null;
      const hide = await this.#hider();
      return `${describeStep(step)}: ${oneLine(hide(stripVTControlCharacters(failure)), 400)}`;
    });
  }

  look(): Promise<Sight> {
    return this.#unlessFrozen(async () => {
      const frames = (await Promise.all(this.#frames.map(readFrame))).flat();
      const url = this.#page.url();
      const hide = await this.#hider();
      return {
        url: frames.length === 0 || this.#bounds.refusal(url) ? null : hide(url),
        snapshot: hide(frames.map(({ snapshot }) => snapshot).join("\n")),
        lines: frames.flatMap(({ text }) => hide(text).split("\n")),
        links: frames
          .flatMap(({ links }) => links)
          .filter(({ url }) => !this.#bounds.refusal(url) && hide(url) === url),
        problems: this.#problems.map((problem) => ({ ...problem, text: clip(hide(problem.text), 400) })),
      };
    });
  }

  screenshot(): Promise<Image> {
    return this.#unlessFrozen(async () => {
      const secret = anyOf(await this.#secrets());
      const mask = [];
      for (const frame of this.#frames) {
        const fields = frame.locator("input, textarea");
        const values = await fields.evaluateAll((all) => all.map((field) => (field as HTMLInputElement).value));
        mask.push(frame.getByText(secret), ...values.flatMap((value, i) => (secret.test(value) ? fields.nth(i) : [])));
      }
      const picture = await this.#page.screenshot({ type: "jpeg", quality: 70, mask, animations: "disabled" });
      return { mediaType: "image/jpeg", base64: picture.toString("base64") };
    });
  }

  close(): Promise<void> {
    this.#unlisten();
    this.#closing ??= this.#leave();
    return this.#closing;
  }

  async #perform(step: Step): Promise<void> {
    const address = step.action === "open" ? new URL(step.url, this.#bounds.start).href : this.#page.url();
    const refusal = this.#bounds.refusal(address);
    if (refusal) throw new Error(`The browser may not use that page: ${refusal}. Open another.`);
    if (step.action === "open") this.#followPopups = false;
    if (!this.#followPopups) for (const popup of this.#first.context().pages().slice(1)) await popup.close();
    if (step.action === "open") await this.#open(address);
    else {
      await operate(this.#frames, step, this.#offLimits);
      this.#followPopups = true;
    }
  }

  async #open(address: string): Promise<void> {
    await this.#first.goto(address).catch((error: unknown) => {
      // The error page of an earlier failed load can arrive late. Playwright then gives up, but this load goes on.
      if (!messageOf(error).includes('interrupted by another navigation to "chrome-error:')) throw error;
      return this.#first.waitForURL(({ protocol }) => protocol !== "chrome-error:");
    });
  }

  /** Waits for the network to go quiet, but not for ever: some pages poll. */
  async #settle(): Promise<void> {
    const began = Date.now();
    const busy = (): boolean =>
      this.#loading.size > 0 || Date.now() - Math.max(began, this.#lastTraffic) < limits.quietMs;
    while (busy() && Date.now() - began < limits.settleMs) await sleep(25);
  }

  /** The site may have renewed the saved cookies, so today's count too. */
  async #secrets(): Promise<string[]> {
    if (this.#login.size > 0) for (const { value } of await this.#first.context().cookies()) this.#login.add(value);
    return spellings([...this.#login]);
  }

  async #hider(): Promise<(text: string) => string> {
    const secret = new RegExp(anyOf(await this.#secrets()), "gi");
    return (text: string): string => maskTokens(text.replace(secret, "[hidden]"));
  }

  /** A script in an endless loop never answers. Closing the browser makes the waiting call throw. */
  async #unlessFrozen<T>(work: () => Promise<T>): Promise<T> {
    const timer = setTimeout(() => this.close().catch(() => {}), limits.frozenMs);
    try {
      const result = await work();
      if (this.#closing || this.#first.isClosed()) throw new Error("The browser has closed.");
      return result;
    } catch (error) {
      throw new BrowserLost(error);
    } finally {
      clearTimeout(timer);
    }
  }
}
