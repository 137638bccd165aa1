import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer, type RequestListener } from "node:http";
import { createServer as createTlsServer, type ServerOptions } from "node:https";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** A loopback site that lasts for one test. A page is HTML, a script if its path ends in .js, or a handler. */
export async function startSite(pages: Record<string, string | RequestListener> = {}, tls?: ServerOptions) {
  const site = { url: "", port: 0, pages, requests: [] as string[], connections: 0 };
  const listener: RequestListener = (request, response) => {
    const path = request.url ?? "";
    site.requests.push(`${request.method} ${path}`);
    const page = pages[path.split("?")[0] ?? ""];
    if (typeof page === "function") return page(request, response);
    response.writeHead(page ? 200 : 404, { "content-type": path.endsWith(".js") ? "text/javascript" : "text/html" });
    response.end(page ?? "Not found");
  };
  const server = tls ? createTlsServer(tls, listener) : createServer(listener);
  server.on("connection", () => site.connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  site.port = (server.address() as AddressInfo).port;
  site.url = `${tls ? "https" : "http"}://127.0.0.1:${site.port}`;
  return Object.assign(site, { server });
}

export const redirect =
  (location: string): RequestListener =>
  (_, response) =>
    response.writeHead(302, { location }).end();

export async function scratch() {
  const dir = await mkdtemp(join(tmpdir(), "explore-"));
  onTestFinished(() => rm(dir, { recursive: true, force: true }));
  return dir;
}

export const open = (url: string) => ({ action: "open", url }) as const;
export const click = (name: string, role = "button") => ({ action: "click", role, name }) as const;
