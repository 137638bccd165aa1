import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { packagePath } from "../../src/platform/package-path.ts";
import { coalesced } from "../../src/platform/turns.ts";
import { messageOf, UserError } from "../../src/platform/user-error.ts";
import { type Listening, listen } from "../stand-ins/http.ts";
import { perform } from "./perform.ts";
import { regions } from "./regions.ts";
import type { Scene } from "./scene.ts";

const actionBytes = 65_536;
const files = new Map([
  ["/", { name: "index.html", type: "text/html" }],
  ["/page.js", { name: "page.js", type: "text/javascript" }],
  ["/page.css", { name: "page.css", type: "text/css" }],
  ["/discord.css", { name: "discord.css", type: "text/css" }],
  ["/github.css", { name: "github.css", type: "text/css" }],
]);

/** The demo's window on the stand-ins, on loopback. */
export async function startPage({ port, ...scene }: Scene & { port?: number }): Promise<Listening> {
  const server = createServer((request, response) => {
    response.setHeader("content-security-policy", "default-src 'self'; img-src data:; frame-ancestors 'none'");
    response.setHeader("x-content-type-options", "nosniff");
    response.setHeader("cache-control", "no-store");
    answer(scene, request, response).catch((error: unknown) => refuse(response, 400, messageOf(error)));
  });
  return listen(server, port).catch((error: unknown) => {
    throw new UserError(`The page cannot use port ${port} (${messageOf(error)}). Choose another with --port.`);
  });
}

async function answer(scene: Scene, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { host = "", origin } = request.headers;
  // Another site in the same browser must not be able to read the page, or to spend money through it.
  const ownHost = /^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host);
  const ownOrigin = origin === `http://${host}` || (origin === undefined && request.method === "GET");
  if (!ownHost || !ownOrigin) return refuse(response, 403, "Open the demo at the address that it printed.");

  const { pathname, search } = new URL(`http://${host}${request.url}`);
  if (request.method === "POST" && pathname === "/actions") {
    if (!(Number(request.headers["content-length"]) <= actionBytes)) return refuse(response, 413, "That is too long.");
    const outcome = await perform(scene, await json(request));
    return void response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(outcome));
  }
  if (pathname === "/events") return stream(scene, search, response);
  const file = files.get(pathname);
  if (!file) return refuse(response, 404, "There is no such page.");
  const content = await readFile(packagePath("demo/page", file.name));
  response.writeHead(200, { "content-type": `${file.type}; charset=utf-8` }).end(content);
}

function stream(scene: Scene, search: string, response: ServerResponse): void {
  response.writeHead(200, { "content-type": "text/event-stream" });
  const draw = coalesced(async (query: string): Promise<void> => {
    response.write(`data: ${JSON.stringify(await regions(scene, new URLSearchParams(query)))}\n\n`);
  });
  const redraw = (): void => void draw(search).catch(() => response.destroy());
  for (const standIn of [scene.discord, scene.github]) response.on("close", standIn.onChange(redraw));
  redraw();
}

function refuse(response: ServerResponse, status: number, reason: string): void {
  response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(reason);
}
