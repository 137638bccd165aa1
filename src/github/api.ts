import { setTimeout as sleep } from "node:timers/promises";
import { Octokit } from "@octokit/rest";
import pLimit from "p-limit";
import type { Secrets } from "../config/secrets.ts";
import type { SettingsWith } from "../config/settings.ts";
import { messageOf } from "../platform/user-error.ts";
import { judge } from "./allowed.ts";
import { type Credentials, credentialsFor, ownerAndName } from "./credentials.ts";
import { type Answer, ForbiddenRequest, GitHubDown, limitWaitMs, refusalOf } from "./errors.ts";
import { isOurs } from "./marker.ts";

/** Later versions drop `merge_commit_sha`. */
const apiVersion = "2022-11-28";
const timeoutMs = 20_000;
const longestWaitMs = 60_000;
const attempts = 3;
const rememberedAnswers = 500;
export const pageSize = 100;

type Wrapper = Parameters<typeof Octokit.prototype.hook.wrap<"request">>[1];
type Send = Parameters<Wrapper>[0];
type Options = Parameters<Wrapper>[1];
type Response = Awaited<ReturnType<Send>>;

/** Octokit behind one hook, which holds rule 1 and deals with sign-in, limits, outages and ETags. */
export class Api {
  readonly octokit: Octokit;
  readonly credentials: Credentials;
  readonly settings: SettingsWith<"github">["github"];
  readonly where: { owner: string; repo: string };
  readonly #reads = pLimit(1);
  readonly #writes = pLimit(1);
  readonly #creations = pLimit(1);
  readonly #remembered = new Map<string, Response>();
  #login: string | undefined;
  #limitedUntil = 0;
  #nextWriteAt = 0;

  constructor(settings: SettingsWith<"github">, secrets: Secrets) {
    this.settings = settings.github;
    this.where = ownerAndName(settings.github.repo);
    // Octokit would print every 304 as an error.
    const quiet = (): void => {};
    this.octokit = new Octokit({
      baseUrl: settings.github.apiUrl.replace(/\/+$/, ""),
      userAgent: "bugbot",
      log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
    });
    this.octokit.hook.wrap("request", async (send, options) => {
      await this.#permit(options);
      return this.#persist(send, options);
    });
    this.credentials = credentialsFor(settings, secrets, this.octokit);
  }

  async login(): Promise<string> {
    this.#login ??= await this.credentials.login();
    return this.#login;
  }

  /** GitHub has no idempotency key, and a create that failed may have happened. So look before and after. */
  once<T>(find: () => Promise<T | undefined>, create: () => Promise<T>): Promise<T> {
    return this.#creations(async () => {
      const before = await find();
      if (before) return before;
      try {
        return await create();
      } catch (error) {
        const after = await find();
        if (after) return after;
        throw error;
      }
    });
  }

  async #permit(options: Options): Promise<void> {
    const request = this.octokit.request.endpoint.parse(options);
    const verdict = judge(request, this.settings);
    const refused = `Rule 1: bugbot does not send ${request.method} ${request.url}`;
    if (!verdict.allowed) throw new ForbiddenRequest(`${refused}.`);
    if (!verdict.item) return;
    const { data } = await this.octokit.issues.get({ ...this.where, issue_number: verdict.item.number });
    if ((data.pull_request || verdict.item.mustBeOurs) && !isOurs(data, await this.login())) {
      throw new ForbiddenRequest(`${refused}, since it did not open that pull request.`);
    }
  }

  async #persist(send: Send, options: Options): Promise<Response> {
    const { method, url } = this.octokit.request.endpoint.parse(options);
    const { pathname } = new URL(url);
    const request = `${method} ${pathname}`;
    const app = this.settings.appId !== undefined;
    const signingIn = options.headers.authorization !== undefined;
    const writes = method !== "GET" && !signingIn;
    // A minted token or a repeated edit does no harm; a repeated POST doubles something.
    const repeatable = method !== "POST" || signingIn;
    let renewed = false;
    if (!signingIn) options.headers.authorization = `Bearer ${await this.credentials.token(false)}`;

    for (let attempt = 1; ; attempt++) {
      const answer = await (writes
        ? this.#writes(() => this.#spaced(() => this.#exchange(send, options, url)))
        : this.#reads(() => this.#exchange(send, options, url)));
      if (answer.status < 300) return answer as Response;

      const waitMs = limitWaitMs(answer, attempt);
      if (waitMs !== null) {
        this.#limitedUntil = Date.now() + waitMs;
        if (attempt >= attempts) throw this.#limited();
      } else if (answer.status >= 500) {
        if (!repeatable || attempt >= attempts) {
          const cause = answer.data instanceof Error ? answer.data.message : `status ${answer.status}`;
          throw new GitHubDown(`GitHub did not answer ${request} (${cause}). Check the network and github.apiUrl.`);
        }
        await sleep(250 * attempt ** 2);
      } else if (answer.status === 401 && app && !signingIn && !renewed) {
        renewed = true;
        options.headers.authorization = `Bearer ${await this.credentials.token(true)}`;
      } else {
        const repo = /\/repos\/([^/]+\/[^/]+)/.exec(pathname)?.[1] ?? this.settings.repo;
        throw refusalOf(answer, { request, repo, app });
      }
    }
  }

  async #spaced(write: () => Promise<Answer>): Promise<Answer> {
    await until(this.#nextWriteAt);
    const answer = await write();
    this.#nextWriteAt = Date.now() + this.settings.writeSpacingMs;
    return answer;
  }

  /** One request. A network failure comes back as status 500, as Octokit has it. */
  async #exchange(send: Send, options: Options, url: string): Promise<Answer> {
    if (this.#limitedUntil - Date.now() > longestWaitMs) throw this.#limited();
    await until(this.#limitedUntil);

    const isRead = options.method === "GET";
    const known = isRead ? this.#remembered.get(url) : undefined;
    // Octokit's inner hooks are bound to this very object, so it is changed in place.
    options.headers["x-github-api-version"] = apiVersion;
    if (known) options.headers["if-none-match"] = known.headers.etag;
    else delete options.headers["if-none-match"];
    // A followed redirect would be a request that the hook never judged.
    options.request = { redirect: "manual", ...options.request, signal: AbortSignal.timeout(timeoutMs) };

    let response: Response;
    try {
      response = await send(options);
    } catch (error) {
      const answer = (error as { response?: Answer }).response;
      if (answer?.status === 304 && known) return structuredClone(known);
      return answer ?? { status: 500, headers: {}, data: new Error(messageOf(error)) };
    }
    // Octokit hands over a body that was cut short, or a proxy's page, as a string.
    if (response.status < 204 && typeof response.data === "string") {
      return { status: 500, headers: {}, data: new Error("the answer was not JSON") };
    }
    if (isRead) this.#remember(url, response);
    return response;
  }

  #remember(url: string, response: Response): void {
    this.#remembered.delete(url);
    // A full page can stay the same while a next page appears behind it.
    const full = Array.isArray(response.data) && response.data.length >= pageSize;
    if (!response.headers.etag || full || response.data instanceof ReadableStream) return;
    this.#remembered.set(url, structuredClone(response));
    const [oldest] = this.#remembered.keys();
    if (oldest && this.#remembered.size > rememberedAnswers) this.#remembered.delete(oldest);
  }

  #limited(): GitHubDown {
    return new GitHubDown(`GitHub's rate limit holds until ${new Date(this.#limitedUntil).toISOString()}.`);
  }
}

async function until(time: number): Promise<void> {
  if (time > Date.now()) await sleep(time - Date.now());
}
