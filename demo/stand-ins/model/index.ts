import { randomUUID } from "node:crypto";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import type { Role } from "../../../src/config/settings.ts";
import { messageOf } from "../../../src/platform/user-error.ts";
import { type Listening, listen } from "../http.ts";
import { type InputUsage, PromptCache } from "./cache.ts";
import { readRequest } from "./checks.ts";
import { type StreamedReply, streamReply } from "./stream.ts";
import { ApiRefusal, allBlocks, blocksOf, insist, type Json, models, textOf } from "./wire.ts";

export interface ModelRequest {
  role: Role;
  /** Assistant turns so far. */
  turn: number;
  system: string;
  /** The first user message. */
  text: string;
  /** What each tool call of the last turn returned. */
  lastResults: string[];
  images: number;
  body: Json;
}
export type ModelReply = StreamedReply | { fault: "overloaded" } | { fault: "spend-limit" };
export type ModelScript = (request: ModelRequest) => ModelReply | Promise<ModelReply>;

export interface ModelStandIn extends Listening {
  key: string;
  script: ModelScript;
  requests: ModelRequest[];
  /** Requests that the real API would refuse, and errors that the script threw. */
  rejected: string[];
  usage: InputUsage;
}

/** The Messages API on loopback, with a script in place of a model. */
export async function startModel(script: ModelScript): Promise<ModelStandIn> {
  const cache = new PromptCache();
  const server = createServer((request: IncomingMessage, response: ServerResponse): void => {
    response.setHeader("request-id", `req_${randomUUID()}`);
    serve(standIn, cache, request, response).catch((error: unknown): void => {
      // A client that hung up in mid-request has done nothing wrong.
      if (request.readableAborted) return;
      standIn.rejected.push(messageOf(error));
      const { status, type, message } = error instanceof ApiRefusal ? error : new ApiRefusal(messageOf(error));
      fail(response.setHeader("x-should-retry", "false"), status, { type, message });
    });
  });
  const standIn: ModelStandIn = {
    ...(await listen(server)),
    key: `sk-ant-stand-in-${randomUUID()}`,
    script,
    requests: [],
    rejected: [],
    usage: { input: 0, cacheRead: 0, cacheWrite: 0 },
  };
  return standIn;
}

async function serve(
  standIn: ModelStandIn,
  cache: PromptCache,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const raw = await buffer(request);
  if (request.headers.authorization !== `Bearer ${standIn.key}`) {
    throw new ApiRefusal("invalid API key", 401, "authentication_error");
  }
  insist(request.headers["anthropic-version"] === "2026-10-21", "anthropic-version: missing or unknown");
  const route = `${request.method} ${request.url?.split("?")[0]}`;
  const id = route.replace("GET /v1/models/", "");
  if (Object.hasOwn(models, id)) {
    const model = { type: "model", id, display_name: id, lifecycle: "active", retires_at: null, max_tokens: 128_000 };
    return sendJson(response, 200, model);
  }
  if (route !== "POST /v1/messages") throw new ApiRefusal(`Not found: ${route}`, 404, "not_found_error");

  const body = readRequest(raw);
  const { usage, begin } = cache.account(body);
  insist(usage.input + usage.cacheRead + usage.cacheWrite <= 1_000_000, "prompt is too long");
  const reply = await runScript(standIn, body);
  if ("fault" in reply && reply.fault === "overloaded") {
    return fail(response.setHeader("retry-after-ms", "10"), 529, { type: "overloaded_error", message: "Overloaded" });
  }
  if ("fault" in reply && reply.fault === "spend-limit") {
    const details = { error_code: "enforced_spend_limit_reached" };
    return fail(response, 429, { type: "rate_limit_error", message: "The monthly spend limit is reached", details });
  }
  begin();
  for (const kind of ["input", "cacheRead", "cacheWrite"] as const) standIn.usage[kind] += usage[kind];
  streamReply(response, body, usage, reply);
}

async function runScript(standIn: ModelStandIn, body: Json): Promise<ModelReply> {
  const messages: Json[] = body.messages;
  const system = textOf(body.system);
  const request: ModelRequest = {
    role: /^# Role: (\w+)/m.exec(system)?.[1] as Role,
    turn: messages.filter(({ role }) => role === "assistant").length,
    system,
    text: textOf(messages[0].content),
    lastResults: blocksOf(messages.at(-1).content).flatMap((block) =>
      block.type === "tool_result" ? [textOf(block.content)] : [],
    ),
    images: messages.flatMap(({ content }) => allBlocks(content)).filter(({ type }) => type === "image").length,
    body,
  };
  standIn.requests.push(request);
  try {
    const reply = await standIn.script(request);
    if (!reply) throw new Error("it gave no reply");
    return reply;
  } catch (error) {
    throw new ApiRefusal(`The script failed as ${request.role}: ${messageOf(error)}`, 500, "api_error");
  }
}

function fail(response: ServerResponse, status: number, error: Json): void {
  sendJson(response, status, { type: "error", error, request_id: response.getHeader("request-id") });
}

function sendJson(response: ServerResponse, status: number, body: Json): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}
