import { createHash } from "node:crypto";
import { checkSchemas } from "./schema-rules.ts";
import { ApiRefusal, allBlocks, blocksOf, insist, type Json, models, withoutMarks } from "./wire.ts";

const parameters = new Set(
  "model max_tokens messages system stream tools tool_choice thinking output_config cache_control metadata stop_sequences service_tier".split(
    " ",
  ),
);
const builtInTools: Record<string, string> = {
  bash_20250124: "bash",
  text_editor_20250728: "str_replace_based_edit_tool",
};

/** Parses a Messages request, and throws an ApiRefusal for anything that the real API rejects. */
export function readRequest(raw: Buffer): Json {
  if (raw.length > 32 * 1024 * 1024) throw new ApiRefusal("The request is over 32 MB", 413, "request_too_large");
  const body = JSON.parse(raw.toString(), (_: string, value: Json): Json => {
    insist(typeof value !== "string" || value.isWellFormed(), "The body is not valid JSON: no low surrogate in string");
    return value;
  });
  for (const key of Object.keys(body)) insist(parameters.has(key), `${key}: Extra inputs are not permitted`);
  if (!Object.hasOwn(models, body.model)) throw new ApiRefusal(`model: ${body.model}`, 404, "not_found_error");
  insist(Number.isInteger(body.max_tokens) && body.max_tokens > 0, "max_tokens: must be a positive integer");
  insist(body.max_tokens <= 128_000, "max_tokens: must be at most 128000");
  insist(body.stream === true, "stream: this stand-in only streams");
  insist(["auto", "none", undefined].includes(body.tool_choice?.type), "tool_choice: forced tool use is not supported");
  insist(["adaptive", undefined].includes(body.thinking?.type), "thinking: only adaptive thinking is supported");
  checkTools(body);
  checkMessages(body);
  const blocks = [body.system, ...body.messages.map((message: Json) => message.content)].flatMap(allBlocks);
  for (const block of blocks) {
    if (block.type === "text") insist(block.text?.trim(), "text content blocks must contain non-whitespace text");
    if (block.type === "image") checkImage(block.source);
  }
  insist(blocks.filter((block) => block.type === "image").length <= 600, "A request can hold at most 600 images");
  const marks = [body, ...(body.tools ?? []), ...blocks].filter((part) => part.cache_control);
  insist(marks.length <= 4, "A maximum of 4 blocks with cache_control may be provided");
  return body;
}

function checkTools({ tools = [], output_config }: Json): void {
  for (const tool of tools) {
    if (tool.type && tool.type !== "custom") {
      insist(builtInTools[tool.type] === tool.name && !tool.input_schema, `tools: bad built-in tool ${tool.type}`);
    } else {
      insist(/^[\w-]{1,64}$/.test(tool.name), `tools: bad name '${tool.name}'`);
      insist(tool.input_schema?.type === "object", `tools: ${tool.name}.input_schema.type must be 'object'`);
    }
  }
  insist(new Set(tools.map((tool: Json) => tool.name)).size === tools.length, "tools: names must be unique");
  const strict = tools.filter((tool: Json) => tool.strict).map((tool: Json) => tool.input_schema);
  insist(strict.length <= 20, "tools: at most 20 can be strict");
  checkSchemas(output_config?.format ? [...strict, output_config.format.schema] : strict);
}

function checkMessages(body: Json): void {
  const messages: Json[] = body.messages;
  insist(Array.isArray(messages) && messages.length > 0, "messages: at least one message is required");
  insist(messages.at(-1).role === "user", "This model does not support assistant message prefill");
  const seen = new Set<string>();
  let asked: string[] = [];
  messages.forEach((message: Json, index: number): void => {
    const content = blocksOf(message.content);
    const at = `messages.${index}`;
    insist(content.length > 0, `${at}: content must not be empty`);
    const results = content.filter((block) => block.type === "tool_result");
    const answered = results.map((result) => result.tool_use_id);
    insist(String(answered.toSorted()) === String(asked.toSorted()), `${at}: tool_use and tool_result ids do not pair`);
    insist(
      content.slice(0, results.length).every((block) => results.includes(block)),
      `${at}: results must come first`,
    );
    for (const result of results.filter(({ is_error }) => is_error)) {
      const parts = blocksOf(result.content);
      insist(parts.length > 0 && parts.every((part) => part.type === "text"), `${at}: an error result must be text`);
    }
    asked = content.filter((block) => block.type === "tool_use").map((call) => call.id);
    for (const id of asked) {
      insist(!seen.has(id), `${at}: tool_use ids must be unique`);
      seen.add(id);
    }
    for (const block of content.filter(({ type }) => type === "thinking")) {
      insist(block.signature === signature(body, index), `${at}: thinking block is bound to a different conversation`);
    }
  });
}

/** Binds a thinking block to the system prompt, the tools and the messages before its own. */
export function signature(body: Json, index: number): string {
  const before = body.messages.slice(0, index).map((message: Json) => [message.role, blocksOf(message.content)]);
  return createHash("sha256")
    .update(withoutMarks([body.tools, blocksOf(body.system), before]))
    .digest("base64");
}

const starts: Record<string, RegExp> = {
  "image/png": /^89504e470d0a1a0a/,
  "image/jpeg": /^ffd8ff/,
  "image/gif": /^47494638/,
  "image/webp": /^52494646.{8}57454250/,
};

function checkImage({ media_type, data }: Json): void {
  insist(typeof data === "string" && data.length <= 10 * 1024 * 1024, "image: over 10 MB as base64");
  const head = Buffer.from(data.slice(0, 32), "base64");
  insist(starts[media_type]?.test(head.toString("hex")), `image: media_processing_failed, not ${media_type}`);
  if (media_type !== "image/png") return;
  insist(head.length === 24, "image: media_processing_failed, cut short");
  insist(Math.max(head.readUInt32BE(16), head.readUInt32BE(20)) <= 8000, "image: image_dimensions_too_large");
}
