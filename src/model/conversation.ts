import { setTimeout as sleep } from "node:timers/promises";
import type Anthropic from "@anthropic-ai/sdk";
import type { Role, Settings } from "../config/settings.ts";
import { messageOf } from "../platform/user-error.ts";
import type { Image } from "../workshop/contract.ts";
import { NoVerdict } from "./errors.ts";
import { waitBeforeRetry } from "./failures.ts";
import type { Meter } from "./meter.ts";
import { cost, highestPrice, knownPrice, promptTokens, type Tokens } from "./prices.ts";
import { systemPrompt } from "./prompts.ts";
import { openTranscript, type Transcript } from "./transcripts.ts";

export interface Terms {
  role: Role;
  meter: Meter;
  signal?: AbortSignal;
  /** Thinking counts towards it. A reply that is cut off gets one more try, with twice as much. */
  maxTokens: number;
  request: Pick<Anthropic.MessageStreamParams, "tools" | "output_config" | "cache_control">;
}

export function blocks(text: string, images: Image[] = []): (Anthropic.ImageBlockParam | Anthropic.TextBlockParam)[] {
  const pictures = images.map(
    (image): Anthropic.ImageBlockParam => ({
      type: "image",
      source: { type: "base64", media_type: image.mediaType, data: image.base64 },
    }),
  );
  // The API rejects a blank text block.
  return [...pictures, { type: "text", text: text.trim() ? text : "(nothing)" }];
}

/** The history can only grow, because the API binds each thinking block to everything before it. */
export class Conversation {
  readonly #client: Anthropic;
  readonly #settings: Settings;
  readonly #terms: Terms;
  readonly #system: string;
  readonly #messages: Anthropic.MessageParam[] = [];
  readonly #transcript: Transcript;
  /** Recorded once the model takes it. Otherwise each retry during an outage, or over budget, would leave a copy. */
  #unrecorded: object[] = [];
  /** An upper bound on the next request's input. */
  #tokens: number;

  constructor(client: Anthropic, settings: Settings, terms: Terms) {
    this.#client = client;
    this.#settings = settings;
    this.#terms = terms;
    this.#system = systemPrompt(terms.role, settings).toWellFormed();
    this.#transcript = openTranscript(settings.dataDir, terms.role, terms.meter.about);
    this.#tokens = mostTokens([this.#system, terms.request]);
  }

  /** Adds a user turn and returns the model's whole reply. Throws NoVerdict, ModelDown, OverBudget or the abort. */
  async say(content: Anthropic.ContentBlockParam[]): Promise<Anthropic.ContentBlock[]> {
    const first = this.#messages.length === 0;
    this.#messages.push({ role: "user", content: wellFormed(content) });
    this.#tokens += mostTokens(content);
    this.#unrecorded = [{ system: first ? this.#system : undefined, user: content }];

    let reply = await this.#persist(this.#terms.maxTokens);
    if (reply.stop_reason === "max_tokens") reply = await this.#persist(2 * this.#terms.maxTokens);
    else if (reply.stop_reason === "schema_enforcement_failed") reply = await this.#persist(this.#terms.maxTokens);

    if (reply.stop_reason === "refusal") {
      throw new NoVerdict(`The model refused (${reply.stop_details?.category ?? "no reason given"}).`, true);
    }
    // We send no stop sequences and no server tools, so every other reason leaves an unfinished reply.
    if (reply.stop_reason !== "end_turn" && reply.stop_reason !== "tool_use") {
      throw new NoVerdict(`The model did not finish its answer (${reply.stop_reason}).`);
    }
    const said = reply.content.filter((block) => block.type !== "text" || block.text.trim());
    if (said.length > 0) this.#messages.push({ role: "assistant", content: wellFormed(said) });
    this.#tokens = promptTokens(reply.usage) + reply.usage.output_tokens;
    return said;
  }

  /** The SDK never retries after the 200, and obeys any retry-after, so its retries are off and these stand in. */
  async #persist(maxTokens: number): Promise<Anthropic.Message> {
    const { signal } = this.#terms;
    for (let retries = 0; ; retries++) {
      signal?.throwIfAborted();
      const tried = await this.#call(maxTokens);
      signal?.throwIfAborted();
      if ("reply" in tried) return tried.reply;
      // An abort ends the wait early, and the next round throws its reason.
      await sleep(waitBeforeRetry(tried.error, retries), undefined, { signal }).catch(() => {});
    }
  }

  async #call(maxTokens: number): Promise<{ reply: Anthropic.Message } | { error: unknown }> {
    const { role, meter, signal, request } = this.#terms;
    const model = this.#settings.models[role];
    const price = knownPrice(model, this.#settings) ?? highestPrice;
    const worst = { input_tokens: 0, cache_creation_input_tokens: this.#tokens, output_tokens: maxTokens };
    const settle = await meter.reserve(role, cost(price, worst));

    const body: Anthropic.MessageStreamParams = {
      model,
      max_tokens: maxTokens,
      system: [{ type: "text", text: this.#system, cache_control: { type: "ephemeral" } }],
      messages: this.#messages,
      ...request,
    };
    let begun: Anthropic.Message | undefined;
    const tried = await this.#client.messages
      .stream(body, { signal })
      .on("streamEvent", (_: unknown, snapshot: Anthropic.Message): void => {
        begun = snapshot;
      })
      .finalMessage()
      .then(
        (reply) => ({ reply }),
        (error: unknown) => ({ error }),
      );

    const usage = "reply" in tried ? tried.reply.usage : usageOfBroken(begun, maxTokens);
    const usd = cost(price, usage);
    const outcome =
      "reply" in tried
        ? { assistant: tried.reply.content, stop: tried.reply.stop_reason }
        : { error: messageOf(tried.error) };
    const recording = begun && this.#transcript([...this.#unrecorded.splice(0), { model, ...outcome, usage, usd }]);
    await Promise.all([settle(usd), recording]);
    return tried;
  }
}

/** A broken stream is billed too, but it never reports its output. */
function usageOfBroken(begun: Anthropic.Message | undefined, maxTokens: number): Tokens {
  if (!begun) return { input_tokens: 0, output_tokens: 0 };
  return { ...begun.usage, output_tokens: Math.min(maxTokens, mostTokens(begun.content)) };
}

const mostTokensInImage = 5000;

/** A token is never shorter than a byte. */
function mostTokens(value: unknown): number {
  let images = 0;
  const text = JSON.stringify(value, (_: string, part: { type?: unknown } | null): unknown =>
    part?.type === "image" ? images++ : part,
  );
  return Buffer.byteLength(text) + images * mostTokensInImage;
}

/** The API rejects a lone surrogate anywhere in the request. */
function wellFormed<T>(value: T): T {
  const mend = (_: string, part: unknown): unknown => (typeof part === "string" ? part.toWellFormed() : part);
  return JSON.parse(JSON.stringify(value, mend));
}
