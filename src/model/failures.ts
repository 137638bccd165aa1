import { APIError } from "@anthropic-ai/sdk";
import { oneLine } from "../platform/text.ts";
import { messageOf } from "../platform/user-error.ts";
import { ModelDown, NoVerdict } from "./errors.ts";

const backoffMs = [300, 1200, 3000];
const longestWaitMs = 60_000;

/** How long to wait before the next try. Throws what the failure means when another try is pointless. */
export function waitBeforeRetry(error: unknown, retries: number): number {
  const api = error instanceof APIError ? error : undefined;
  const status: number | undefined = api?.status;
  const said = oneLine(messageOf(error), 300);

  const capped = /spend_limit_reached$/.test(api?.errorCode ?? "");
  const ownLimit = status === 400 && /^You have reached your specified|credit balance/i.test(api?.apiMessage ?? "");
  if (status === 402 || capped || ownLimit) {
    throw new ModelDown(`The Anthropic account has reached its spend limit. Raise it in the console. (${said})`, true);
  }
  if (status === 401 || status === 403) throw new ModelDown(`The model's API refused ANTHROPIC_API_KEY. (${said})`);
  if (status === 404) throw new ModelDown(`The model was not found. Check "models" and ANTHROPIC_BASE_URL. (${said})`);
  // No status means that the connection or the stream broke.
  const passing = status === undefined || status >= 500 || [408, 409, 429].includes(status);
  if (!passing) throw new NoVerdict(`The model's API rejected the request. (${said})`);

  const header = (name: string): string | undefined => api?.headers?.get(name) ?? undefined;
  const backoff = backoffMs[retries];
  const asked = Number(header("retry-after-ms")) || Number(header("retry-after")) * 1000;
  if (backoff === undefined || asked > longestWaitMs || header("x-should-retry") === "false") {
    throw new ModelDown(`The model is not answering. (${said})`);
  }
  return asked > 0 ? asked : backoff * (1 - Math.random() / 4);
}
