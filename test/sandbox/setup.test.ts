import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { makeProject, scratch, sums, write } from "../support/repos.ts";

async function serve() {
  const asked: string[] = [];
  const server = createServer((request, response) => {
    asked.push(request.url ?? "");
    response.end("package\n");
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return { host: `127.0.0.1:${(server.address() as AddressInfo).port}`, asked };
}

/** Prints the status of a GET through the proxy, plain and tunnelled, and then without the proxy. */
const download = `const http = require("http"), host = process.argv[2], port = process.env.HTTP_PROXY?.split(":")[2];
const ask = (request) => new Promise((done) => request.on("error", () => done("none"))
  .on("response", (r) => done(r.statusCode)).on("connect", (r) => done(r.statusCode)).end());
const proxied = (method, path) => ask(http.request({ host: "127.0.0.1", port: port ?? 23128, method, path }));
Promise.all([proxied("GET", "http://" + host + "/proxied"), proxied("CONNECT", host), ask(http.request("http://" + host + "/direct"))])
  .then((all) => { console.log(...all); process.exit(); });`;

test("rule 18: setup reaches only the listed hosts, and the tests reach none", async () => {
  const [listed, other] = [await serve(), await serve()];
  const { checkouts, base } = await makeProject({
    files: { "get.cjs": download },
    project: { setup: `node get.cjs ${listed.host}; node get.cjs ${other.host}`, test: `node get.cjs ${listed.host}` },
    settings: { sandbox: { setupHosts: [listed.host] } },
  });
  const { runs } = await checkouts.baseline(base);
  expect(runs.map(({ output }) => output)).toEqual([
    `200 200 none\n403 403 none\n\n[Refused: ${other.host}. Add a host that setup needs to sandbox.setupHosts.]`,
    "none none none\n",
  ]);
  expect([listed.asked, other.asked]).toEqual([["/proxied"], []]);
});

test("rule 18: setup gets the host's registry and certificates, but no password", async () => {
  const home = scratch();
  write(home, {
    "ca.pem": "company certificate\n",
    ".npmrc": `registry=https://me:canary@npm.example.com/\ncafile=${home}/ca.pem\n//npm.example.com/:_authToken=canary\n`,
  });
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of Object.keys(process.env)) if (/^npm_config_/i.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv("HOME", home);
  vi.stubEnv("HTTPS_PROXY", "http://me:canary@proxy.example.com:8080");
  vi.stubEnv("GOPROXY", "https://me:canary@go.example.com,direct");
  const { checkouts, base } = await makeProject({
    files: sums.files,
    project: { setup: `env; cat "$npm_config_cafile" ${home}/.npmrc; true` },
  });
  const output = (await checkouts.baseline(base)).runs[0]?.output;
  expect(output).toContain("npm_config_registry=https://npm.example.com/\n");
  expect(output).toContain("GOPROXY=https://go.example.com,direct\n");
  expect(output).toContain("company certificate");
  expect(output).not.toContain("canary");
});
