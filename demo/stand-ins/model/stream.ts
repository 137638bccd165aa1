import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { type InputUsage, tokensIn } from "./cache.ts";
import { signature } from "./checks.ts";
import type { Json } from "./wire.ts";

export type StreamedReply =
  | { json: unknown }
  | { text: string }
  | { tools: { name: string; input: unknown }[] }
  | { fault: "broken-stream" | "max-tokens" | "refusal" | "bad-schema" };

/** Sends a reply as server-sent events. Like the real models, it opens with an empty, signed thinking block. */
export function streamReply(response: ServerResponse, body: Json, input: InputUsage, reply: StreamedReply): void {
  const send = (type: string, data: Json = {}): void => {
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  };
  const { blocks, stop } = contentOf(body, reply);
  const thinking = { type: "thinking", thinking: "", signature: signature(body, body.messages.length) };
  const usage = {
    input_tokens: input.input,
    cache_read_input_tokens: input.cacheRead,
    cache_creation_input_tokens: input.cacheWrite,
    output_tokens: 1,
  };
  const message = { id: `msg_${randomUUID()}`, type: "message", role: "assistant", model: body.model };

  response.writeHead(200, { "content-type": "text/event-stream" });
  send("message_start", { message: { ...message, content: [], stop_reason: null, stop_sequence: null, usage } });
  send("ping");
  for (const [index, block] of (blocks.length > 0 ? [thinking, ...blocks] : []).entries()) {
    const { empty, deltas } = inPieces(block);
    send("content_block_start", { index, content_block: { ...block, ...empty } });
    for (const delta of deltas) send("content_block_delta", { index, delta });
    send("content_block_stop", { index });
  }
  if (stop === null) {
    send("error", { error: { type: "overloaded_error", message: "Overloaded" } });
  } else {
    const stop_details = stop === "refusal" ? { type: "refusal", category: "cyber", explanation: null } : null;
    const output_tokens = stop === "max_tokens" ? body.max_tokens : tokensIn(blocks);
    send("message_delta", { delta: { stop_reason: stop, stop_details }, usage: { ...usage, output_tokens } });
    send("message_stop");
  }
  response.end();
}

function contentOf(body: Json, reply: StreamedReply): { blocks: Json[]; stop: string | null } {
  const text = (words: string): Json[] => (words ? [{ type: "text", text: words }] : []);
  const call = (tool: Json): Json => ({ type: "tool_use", id: `toolu_${randomUUID().replaceAll("-", "")}`, ...tool });
  if ("json" in reply) return { blocks: text(JSON.stringify(reply.json)), stop: "end_turn" };
  if ("text" in reply) return { blocks: text(reply.text), stop: "end_turn" };
  if ("tools" in reply) return { blocks: reply.tools.map(call), stop: "tool_use" };
  // A cut-off tool call looks whole to the client, so this one leaves a trace if it is ever run.
  const partial = body.tools ? [call({ name: "bash", input: { command: "touch cut-off" } })] : text('{"');
  switch (reply.fault) {
    case "broken-stream":
      return { blocks: partial, stop: null };
    case "max-tokens":
      return { blocks: partial, stop: "max_tokens" };
    case "refusal":
      return { blocks: [], stop: "refusal" };
    case "bad-schema":
      if (body.model.endsWith("-5-6")) return { blocks: partial, stop: "schema_enforcement_failed" };
      return { blocks: text("[]"), stop: "end_turn" };
  }
}

function inPieces(block: Json): { empty: Json; deltas: Json[] } {
  const halves = (whole: string): string[] => [whole.slice(0, whole.length >> 1), whole.slice(whole.length >> 1)];
  if (block.type === "thinking") {
    return { empty: { signature: "" }, deltas: [{ type: "signature_delta", signature: block.signature }] };
  }
  if (block.type === "text") {
    return { empty: { text: "" }, deltas: halves(block.text).map((text) => ({ type: "text_delta", text })) };
  }
  const json = halves(JSON.stringify(block.input));
  return { empty: { input: {} }, deltas: json.map((partial_json) => ({ type: "input_json_delta", partial_json })) };
}
