import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { type AddressInfo, connect, type Socket } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import type { Bounds } from "./bounds.ts";

/** The browser's only way out. It sits below redirects, workers and WebSockets, so none of them can go round it. */
export async function startProxy(bounds: Bounds): Promise<{ url: string; close(): void }> {
  const sockets = new Set<Socket>();
  const server = createServer((incoming, outgoing) => forward(bounds, incoming, outgoing))
    .on("connect", (incoming, client) => tunnel(bounds, incoming, client))
    .on("connection", (socket) => {
      sockets.add(socket);
      socket.on("close", () => sockets.delete(socket));
    });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: (): void => {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

function forward(bounds: Bounds, incoming: IncomingMessage, outgoing: ServerResponse): void {
  const { url = "", method } = incoming;
  if (!url.startsWith("http:") || bounds.refusal(url)) {
    outgoing.destroy();
    return;
  }
  const { "proxy-connection": _, ...headers } = incoming.headers;
  const upstream = request(url, { method, headers, agent: false }, (response) => {
    // Node reads statuses that it refuses to write.
    if ((response.statusCode ?? 0) < 100) outgoing.destroy();
    else pipeline(response, outgoing.writeHead(response.statusCode as number, response.rawHeaders), () => {});
  });
  upstream.on("error", () => outgoing.destroy());
  outgoing.on("close", () => upstream.destroy());
  incoming.pipe(upstream);
}

function tunnel(bounds: Bounds, incoming: IncomingMessage, client: Duplex): void {
  const target = bounds.tunnel(incoming.url ?? "");
  if (!target) {
    client.destroy();
    return;
  }
  const upstream = connect(target, () => client.write("HTTP/1.1 200 Connection Established\r\n\r\n"));
  pipeline(client, upstream, client, () => {});
}
