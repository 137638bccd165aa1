import { createHash } from "node:crypto";
import { blocksOf, type Json, models, withoutMarks } from "./wire.ts";

export interface InputUsage {
  input: number;
  cacheRead: number;
  cacheWrite: number;
}

const lifeMs = 5 * 60_000;
const lookBack = 20;

/** Four bytes a token, and a flat rate for an image. */
export function tokensIn(value: Json): number {
  const flat = (_: string, part: Json): Json => (part?.type === "image" ? "x".repeat(6000) : part);
  return Math.ceil(Buffer.byteLength(JSON.stringify(value, flat)) / 4);
}

/** Prompt caching by the documented rules: exact prefixes, written only at breakpoints, read up to 20 blocks back. */
export class PromptCache {
  readonly #expiry = new Map<string, number>();

  /** `begin` stores the entries, because they exist only once the response has begun. */
  account(body: Json): { usage: InputUsage; begin(): void } {
    const prefixes = prefixesOf(body);
    const now = Date.now();
    const cacheable = prefixes.filter(({ marked, tokens }) => marked && tokens >= (models[body.model] ?? 0));
    const hits = cacheable
      .flatMap(({ index }) => prefixes.slice(Math.max(0, index - lookBack + 1), index + 1))
      .filter(({ key }) => (this.#expiry.get(key) ?? 0) > now);
    const cacheRead = Math.max(0, ...hits.map(({ tokens }) => tokens));
    const cacheWrite = (cacheable.at(-1)?.tokens ?? 0) - cacheRead;
    return {
      usage: { input: (prefixes.at(-1)?.tokens ?? 0) - cacheRead - cacheWrite, cacheRead, cacheWrite },
      begin: (): void => {
        for (const { key } of [...hits, ...cacheable]) this.#expiry.set(key, now + lifeMs);
      },
    };
  }
}

function prefixesOf(body: Json): { index: number; key: string; tokens: number; marked: boolean }[] {
  // These settings void the messages part when they change.
  const settings = [body.tool_choice, body.thinking, body.output_config];
  const parts: { block: Json; context: Json }[] = [
    ...[...(body.tools ?? []), ...blocksOf(body.system)].map((block) => ({ block, context: body.model })),
    ...body.messages.flatMap((message: Json) =>
      blocksOf(message.content).map((block) => ({ block, context: [body.model, message.role, settings] })),
    ),
  ];
  const hash = createHash("sha256");
  let tokens = 0;
  return parts.map(({ block, context }, index) => {
    tokens += tokensIn({ ...block, cache_control: undefined });
    hash.update(withoutMarks([context, block]));
    const marked = Boolean(block.cache_control || (body.cache_control && index === parts.length - 1));
    return { index, key: hash.copy().digest("base64"), tokens, marked };
  });
}
