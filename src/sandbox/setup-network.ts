import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { matchesDomainPatternWithPort } from "@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js";
import { createHttpProxyServer } from "@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js";
import { canonicalizeHost, resolveParentProxy } from "@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js";
import { createResolvedAddressGuard } from "@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js";
import { registrySettings } from "./registries.ts";
import { type Ran, type RunOptions, runConfined } from "./sandbox.ts";
import { proxySocketInside, type SandboxSpec } from "./spec.ts";

const port = 23128;
const proxy = `http://127.0.0.1:${port}`;
const javaProxy = ["http", "https"].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`);
const proxyEnvironment = {
  ...Object.fromEntries(["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"].map((name) => [name, proxy])),
  YARN_HTTPS_PROXY: proxy,
  JAVA_TOOL_OPTIONS: [...javaProxy, "-Daether.connector.http.useSystemProperties=true"].join(" "),
  // Downloads that nothing reads after setup stay out of HOME, which every job copies.
  npm_config_cache: "/tmp/npm-cache",
  PIP_CACHE_DIR: "/tmp/pip-cache",
};

/** Package managers want a TCP proxy, and the sandbox has only its own loopback, so this joins that to the socket. */
const bridge = `
const net = require("net");
net.createServer({ allowHalfOpen: true }, (near) =>
  require("stream").pipeline(near, net.connect("${proxySocketInside}"), near, () => {}),
).listen(${port}, "127.0.0.1", () => console.log())`;

/** Runs one command in a sandbox whose only way out is a proxy that leads to `hosts`. */
export async function runWithHosts(
  spec: SandboxSpec,
  hosts: string[],
  command: string,
  options: RunOptions,
): Promise<Ran> {
  const refused = new Set<string>();
  const server = createHttpProxyServer({
    filter(port: number, asked: string): boolean {
      const host = canonicalizeHost(asked) ?? "";
      const listed = hosts.some((pattern) => matchesDomainPatternWithPort(host, port, pattern));
      if (!listed && refused.size < 10) refused.add(`${host}:${port}`);
      return listed;
    },
    parentProxy: resolveParentProxy(),
    lookupFor: createResolvedAddressGuard({ allowedDomains: hosts }).lookupFor,
  });
  const connections = new Set<Socket>();
  server.on("connection", (socket: Socket) => connections.add(socket));
  // Not in the data folder: a socket's path may have only 107 bytes.
  const folder = await mkdtemp(join(tmpdir(), "bugbot-proxy-"));
  try {
    const proxySocket = join(folder, "socket");
    await once(server.listen(proxySocket), "listening");
    const registries = registrySettings();
    const online: SandboxSpec = {
      ...spec,
      proxySocket,
      read: [...spec.read, ...registries.read],
      env: { ...registries.env, ...proxyEnvironment, ...spec.env, BUGBOT_NODE: process.execPath },
    };
    const script = `read -r < <("$BUGBOT_NODE" -e '${bridge}' </dev/null &)\n${command}`;
    const ran = await runConfined(online, script, options);
    if (refused.size === 0) return ran;
    const note = `[Refused: ${[...refused].join(", ")}. Add a host that setup needs to sandbox.setupHosts.]`;
    return { ...ran, output: `${ran.output}\n${note}` };
  } finally {
    server.close();
    for (const socket of connections) socket.destroy();
    await rm(folder, { recursive: true, force: true });
  }
}
