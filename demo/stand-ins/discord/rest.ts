import type { Call, Reply } from "../http.ts";
import { download } from "./attachments.ts";
import type { Gateway } from "./gateway.ts";
import type { Guild } from "./guild.ts";
import { invalid, RateLimited, Refusal } from "./refusal.ts";
import { channelRoutes } from "./routes/channels.ts";
import { guildRoutes } from "./routes/guild.ts";
import { interactionRoutes } from "./routes/interactions.ts";
import { messageRoutes } from "./routes/messages.ts";
import type { ApiRequest } from "./routes/route.ts";
import { threadRoutes } from "./routes/threads.ts";
import type { Upload } from "./types.ts";

const mebibyte = 2 ** 20;
const routes = Object.entries({
  ...guildRoutes,
  ...channelRoutes,
  ...threadRoutes,
  ...messageRoutes,
  ...interactionRoutes,
}).map(([key, handle]) => ({
  pattern: new RegExp(`^${key.replace(" ", " /api/v10").replace(/:(\w+)/g, "(?<$1>[^/]+)")}$`),
  needsToken: !(key in interactionRoutes),
  handle,
}));

export async function answerCall(guild: Guild, gateway: Gateway, call: Call, rejected: string[]): Promise<Reply> {
  if (call.url.pathname.startsWith("/attachments/")) return download(guild, call.url);
  try {
    const body = await route(guild, gateway, call);
    return body ? { status: 200, body } : { status: 204 };
  } catch (error) {
    if (error instanceof RateLimited) {
      const headers = { "retry-after": String(Math.ceil(error.seconds)), "x-ratelimit-scope": "shared" };
      return { status: 429, headers, body: { message: error.message, retry_after: error.seconds, global: false } };
    }
    if (!(error instanceof Refusal)) throw error;
    if (error.malformed) rejected.push(`${call.method} ${call.target}: ${error.message}`);
    return { status: error.status, body: error.body };
  }
}

async function route(guild: Guild, gateway: Gateway, call: Call): Promise<unknown> {
  const line = `${call.method} ${decodeURIComponent(call.url.pathname)}`;
  const found = routes.find(({ pattern }) => pattern.test(line));
  if (!found) throw new Refusal("noRoute");
  if (found.needsToken && call.headers.authorization !== `Bot ${guild.token}`) throw new Refusal("unauthorized");

  const named = found.pattern.exec(line)?.groups ?? {};
  if (named.channel && !/^\d+$/.test(named.channel)) throw invalid("channel_id", "is not a snowflake");
  if (named.application && named.application !== guild.bot.id) throw new Refusal("noAccess");
  if (named.guild && (named.guild !== guild.id || !guild.portal.invited)) throw new Refusal("unknownGuild");
  if (named.channel && !guild.portal.invited) throw new Refusal("noAccess");
  const query = Object.fromEntries(call.url.searchParams);
  return found.handle({ guild, gateway, query, ...(await payloadOf(call)) }, ...Object.values(named));
}

async function payloadOf({ headers, body }: Call): Promise<Pick<ApiRequest, "body" | "files">> {
  const type = headers["content-type"] ?? "";
  if (body.length > 25 * mebibyte) throw new Refusal("tooLarge");
  if (!type.startsWith("multipart/form-data")) {
    if (body.length > 0 && !type.startsWith("application/json"))
      throw invalid("content-type", "must be JSON or a form");
    return { body: jsonOf(body.toString()), files: [] };
  }
  const form = await new Response(new Uint8Array(body), { headers: { "content-type": type } }).formData();
  const files: Upload[] = [];
  for (const part of form.values()) {
    if (typeof part === "string") continue;
    if (part.size > 10 * mebibyte) throw new Refusal("tooLarge");
    files.push({ name: part.name, contentType: part.type, data: new Uint8Array(await part.arrayBuffer()) });
  }
  if (files.length > 10) throw invalid("files", "must be 10 or fewer");
  return { body: jsonOf(String(form.get("payload_json") ?? "")), files };
}

function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text || "{}");
  } catch {
    throw new Refusal("badJson");
  }
}
