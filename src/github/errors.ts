import { oneLine } from "../platform/text.ts";
import { UserError } from "../platform/user-error.ts";

/** An outage, a lost connection or a rate limit. A write may or may not have happened; repeat the call later. */
export class GitHubDown extends Error {}

/** GitHub said no, and will say so again until a person changes something. */
export class GitHubRefused extends UserError {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** The bot's own refusal to send a request that rule 1 forbids. */
export class ForbiddenRequest extends Error {}

export interface Answer {
  status: number;
  headers: Record<string, string | number | undefined>;
  data: unknown;
}

/** Gives `fallback` in place of a refusal with one of these statuses. */
export async function unlessRefused<T, F>(call: Promise<T>, statuses: number[], fallback: F): Promise<T | F> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof GitHubRefused && statuses.includes(error.status)) return fallback;
    throw error;
  }
}

function reasonOf(answer: Answer): string {
  const { message, errors } = Object(answer.data) as { message?: string; errors?: unknown };
  return oneLine(`${message ?? "no reason given"} ${errors ? JSON.stringify(errors) : ""}`, 400);
}

/** How long a rate limit asks us to wait, or null if the answer is not one. */
export function limitWaitMs(answer: Answer, attempt: number): number | null {
  const { status, headers } = answer;
  if (status !== 403 && status !== 429) return null;
  const retryAfter = Number(headers["retry-after"]);
  if (retryAfter >= 0) return retryAfter * 1000;
  const reset = Number(headers["x-ratelimit-reset"]);
  if (headers["x-ratelimit-remaining"] === "0" && reset > 0) return Math.max(1000, reset * 1000 - Date.now());
  return status === 429 || /rate limit/i.test(reasonOf(answer)) ? 60_000 * attempt : null;
}

export function refusalOf(answer: Answer, o: { request: string; repo: string; app: boolean }): GitHubRefused {
  const said = `GitHub refused ${o.request} (${answer.status}: ${reasonOf(answer)}).`;
  return new GitHubRefused(answer.status, `${said} ${remedy(answer, o)}`);
}

function remedy({ status, headers }: Answer, { repo, app }: { repo: string; app: boolean }): string {
  const holder = app ? "the App" : "GITHUB_TOKEN";
  if (status < 400) return `If ${repo} was renamed or moved, put its new name in the github settings.`;
  switch (status) {
    case 401:
      return app
        ? "Check that GITHUB_APP_KEY is a current key of the App in github.appId, and that this machine's clock is right."
        : "GITHUB_TOKEN is wrong, expired or revoked. Make a new token and put it in .env.";
    case 403: {
      const needed = headers["x-accepted-github-permissions"];
      return `Give ${holder} ${needed ? `the permission ${needed}` : "write access"} on ${repo}.`;
    }
    case 404:
      return `Check github.repo and github.apiUrl, and ${app ? "install the App on" : "give GITHUB_TOKEN access to"} ${repo}.`;
    default:
      return `Check the settings of ${repo} on GitHub: bugbot needs issues and draft pull requests.`;
  }
}
