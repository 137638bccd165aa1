/** Requests as they arrive: nothing about them is known until `checks.ts` has read them. */
// biome-ignore lint/suspicious/noExplicitAny: unchecked JSON
export type Json = any;

export class ApiRefusal extends Error {
  readonly status: number;
  readonly type: string;

  constructor(message: string, status: number = 400, type: string = "invalid_request_error") {
    super(message);
    this.status = status;
    this.type = type;
  }
}

export function insist(condition: unknown, message: string): void {
  if (!condition) throw new ApiRefusal(message);
}

/** A plain string is short for one text block. */
export function blocksOf(content: Json): Json[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
}

/** Blocks, with those inside tool results. */
export function allBlocks(content: Json): Json[] {
  return blocksOf(content).flatMap((block) => [
    block,
    ...(block.type === "tool_result" ? blocksOf(block.content) : []),
  ]);
}

export function textOf(content: Json): string {
  return blocksOf(content)
    .flatMap((block) => (block.type === "text" ? [block.text] : []))
    .join("\n");
}

/** Cache marks may move without changing what a prompt is. */
export function withoutMarks(value: Json): string {
  return JSON.stringify(value, (key: string, part: Json): Json => (key === "cache_control" ? undefined : part));
}

/** Each model's shortest cacheable prefix. The 5.6 models' is not published, so they get a cautious one. */
export const models: Record<string, number> = {
  "claude-opus-5-6": 1024,
  "claude-sonnet-5-6": 1024,
  "claude-opus-5-5": 512,
  "claude-sonnet-5-5": 512,
  "claude-haiku-5-5": 512,
  "claude-fable-5-2": 512,
  "claude-haiku-4-5": 4096,
};
