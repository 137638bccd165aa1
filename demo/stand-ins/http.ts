import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { Faults } from "./faults.ts";

export interface Call {
  method: string;
  /** The path and query, as sent. */
  target: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface Reply {
  status: number;
  /** Bytes and strings go out as they are; anything else as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
}

export interface LoggedRequest {
  method: string;
  /** With its query. */
  path: string;
  body: string;
  /** Null until answered, and for a cut connection. */
  status: number | null;
}

export interface Listening {
  url: string;
  close(): Promise<void>;
}

export interface Loopback extends Listening {
  server: Server;
  faults: Faults;
  requests: LoggedRequest[];
}

export async function listen(server: Server, port: number = 0): Promise<Listening> {
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: async () => {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}

/** A loopback server that logs every request and passes it through the planned faults. */
export async function serve(handle: (call: Call) => Reply | Promise<Reply>): Promise<Loopback> {
  const faults = new Faults();
  const requests: LoggedRequest[] = [];

  async function answer(request: IncomingMessage): Promise<Reply | null> {
    const { method = "GET", url: target = "/", headers } = request;
    const body = await buffer(request);
    const call: Call = { method, target, url: new URL(`${listening.url}${target}`), headers, body };
    const logged: LoggedRequest = { method, path: target, body: body.toString(), status: null };
    requests.push(logged);
    const reply = await faults.around(call, async () => encode(await handle(call)));
    logged.status = reply?.status ?? null;
    return reply;
  }

  const server = createServer(async (request, response) => {
    const reply = await answer(request).catch((error: Error): Reply => ({ status: 500, body: error.stack }));
    if (!reply) return void request.socket.resetAndDestroy();
    const { status, headers, body } = encode(reply);
    response.writeHead(status, headers).end(body);
  });
  // Node's default of 5 s races with a client that reuses an idle connection.
  server.keepAliveTimeout = 600_000;
  const listening = await listen(server);
  return { ...listening, server, faults, requests };
}

function encode(reply: Reply): Reply {
  const { body } = reply;
  if (body === undefined || typeof body === "string" || body instanceof Uint8Array) return reply;
  return { ...reply, body: JSON.stringify(body), headers: { "content-type": "application/json", ...reply.headers } };
}
