import Anthropic, { APIConnectionError } from "@anthropic-ai/sdk";
import { z } from "zod";
import { needSecret, type Secrets } from "../config/secrets.ts";
import type { Role, Settings } from "../config/settings.ts";
import { oneLine } from "../platform/text.ts";
import { messageOf } from "../platform/user-error.ts";
import type { Image } from "../workshop/contract.ts";
import { blocks, Conversation, type Terms } from "./conversation.ts";
import { NoVerdict } from "./errors.ts";
import type { Meter } from "./meter.ts";
import { knownPrice } from "./prices.ts";
import { validate, wireSchema } from "./schema.ts";

// Each call reserves all of its limit: at the default prices, 4 cents for a verdict and 32 for an agent's turn.
const verdictTokens = 4096;
const turnTokens = 16_000;

export interface Ask<T> {
  role: Role;
  text: string;
  images?: Image[];
  schema: z.ZodType<T>;
  meter: Meter;
  signal?: AbortSignal;
}

/** The only way to the model. */
export class Model {
  readonly #client: Anthropic;
  readonly #settings: Settings;

  constructor(settings: Settings, secrets: Secrets) {
    this.#settings = settings;
    // Left to itself, the SDK looks for a key and a host in the environment and in profiles on disk.
    this.#client = new Anthropic({
      apiKey: needSecret(secrets, "ANTHROPIC_API_KEY"),
      baseURL: secrets.ANTHROPIC_BASE_URL || "https://api.anthropic.com",
      maxRetries: 0,
      logLevel: "off",
      openTelemetry: false,
    });
  }

  /** One call with structured output and no tools. An answer that misses the schema is asked for once more. */
  async ask<T>({ role, text, images, schema, meter, signal }: Ask<T>): Promise<T> {
    const request = { output_config: { format: { type: "json_schema", schema: wireSchema(schema) } } } as const;
    const terms = { role, meter, signal, maxTokens: verdictTokens, request };
    const once = async (note: string): Promise<z.ZodSafeParseResult<T>> => {
      const reply = await new Conversation(this.#client, this.#settings, terms).say(blocks(text + note, images));
      return validate(schema, jsonIn(reply));
    };
    const first = await once("");
    if (first.success) return first.data;
    const second = await once(`\n\nKeep to the schema. An earlier answer missed it:\n${z.prettifyError(first.error)}`);
    if (second.success) return second.data;
    throw new NoVerdict(`The model's answer missed its schema: ${oneLine(z.prettifyError(second.error), 300)}`);
  }

  /** A conversation with tools. The cache mark at top level follows the end of the history. */
  converse({
    tools,
    ...terms
  }: Pick<Terms, "role" | "meter" | "signal"> & { tools: Anthropic.ToolUnion[] }): Conversation {
    const request = { tools, cache_control: { type: "ephemeral" } } as const;
    return new Conversation(this.#client, this.#settings, { ...terms, maxTokens: turnTokens, request });
  }

  /** Whether each configured model exists, is current and has a price. It costs nothing. */
  check(): Promise<{ model: string; problem: string | null }[]> {
    const models = [...new Set(Object.values(this.#settings.models))];
    return Promise.all(models.map(async (model) => ({ model, problem: await this.#problemWith(model) })));
  }

  async #problemWith(model: string): Promise<string | null> {
    try {
      const { lifecycle, retires_at } = await this.#client.models.retrieve(model, {}, { timeout: 15_000 });
      if (lifecycle === "deprecated" || lifecycle === "retired") {
        return `It is ${lifecycle} (last day: ${retires_at ?? "not set"}). Choose another under "models".`;
      }
    } catch (error) {
      if (error instanceof APIConnectionError)
        return `Cannot reach ${new URL(this.#client.baseURL).origin}. Check the network and ANTHROPIC_BASE_URL.`;
      return `Cannot look it up: ${oneLine(messageOf(error), 200)}. Check "models" and ANTHROPIC_API_KEY.`;
    }
    if (knownPrice(model, this.#settings)) return null;
    return 'Its price is not known, so it is metered at the highest one. Add it under "prices".';
  }
}

function jsonIn(reply: Anthropic.ContentBlock[]): unknown {
  try {
    return JSON.parse(reply.map((block) => (block.type === "text" ? block.text : "")).join(""));
  } catch {
    return undefined;
  }
}
