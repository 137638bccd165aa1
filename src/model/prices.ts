import type { Usage } from "@anthropic-ai/sdk/resources/messages";
import type { Settings } from "../config/settings.ts";

/** Dollars for a million tokens. Every rate is five times as high once a prompt passes `dearAbove` tokens. */
export type Price = Settings["prices"][string] & { dearAbove?: number };

/** Where no cache price is confirmed, a tenth of the input price errs on the high side. */
function rates(input: number, output: number, cacheRead: number = input / 10): Price {
  return { input, output, cacheRead };
}

const builtIn: Record<string, Price> = {
  "claude-opus-5-6": rates(4, 20, 0.2),
  "claude-opus-5-5": rates(4, 20),
  "claude-opus-5": rates(5, 25),
  "claude-opus-4-8": rates(5, 25),
  "claude-opus-4-7": rates(5, 25),
  "claude-opus-4-6": rates(5, 25),
  "claude-sonnet-5-6": rates(2, 10),
  "claude-sonnet-5-5": rates(2, 10),
  "claude-sonnet-5": rates(2, 10),
  "claude-sonnet-4-6": rates(3, 15),
  "claude-haiku-5-5": { ...rates(0.1, 0.5), dearAbove: 100_000 },
  "claude-haiku-4-5": rates(1, 5),
  "claude-haiku-4-5-20251001": rates(1, 5),
  "claude-fable-5-2": rates(8, 40),
  "claude-fable-5-1": rates(10, 50),
  "claude-fable-5": rates(10, 50),
};

/** What a model with no known price is metered at: the highest above, so that budgets still hold. */
export const highestPrice: Price = rates(10, 50);

export function knownPrice(model: string, settings: Settings): Price | undefined {
  return settings.prices[model] ?? builtIn[model];
}

export type Tokens = Pick<Usage, "input_tokens" | "output_tokens"> &
  Partial<Pick<Usage, "cache_creation_input_tokens" | "cache_read_input_tokens">>;

export function promptTokens(used: Tokens): number {
  return used.input_tokens + (used.cache_creation_input_tokens ?? 0) + (used.cache_read_input_tokens ?? 0);
}

export function cost(price: Price, used: Tokens): number {
  const millionths =
    (used.input_tokens + 1.25 * (used.cache_creation_input_tokens ?? 0)) * price.input +
    (used.cache_read_input_tokens ?? 0) * price.cacheRead +
    used.output_tokens * price.output;
  return (millionths / 1e6) * (promptTokens(used) > (price.dearAbove ?? Infinity) ? 5 : 1);
}
