import { spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { settingsSchema } from "../../src/config/settings.ts";
import { type Autopilot, Bounds } from "../../src/explore/bounds.ts";
import { findBrowser } from "../../src/explore/chromium.ts";
import { Visit } from "../../src/explore/visit.ts";
import { packagePath } from "../../src/platform/package-path.ts";
import { click, open, redirect, scratch, startSite } from "./site.ts";

const configured = (autopilot: object) => settingsSchema.parse({ autopilot }).autopilot as Autopilot;

async function visitTo(autopilot: object) {
  const visit = await Visit.start(configured(autopilot), new AbortController().signal);
  onTestFinished(() => visit.close());
  const shows = (text: string) =>
    expect.poll(async () => (await visit.look()).snapshot, { timeout: 60_000 }).toContain(text);
  return { visit, shows };
}

/** A value for autopilot.browser: a shell line, and then the real browser. */
async function wrapBrowser(dir: string, line: string) {
  const path = join(dir, "browser");
  await writeFile(path, `#!/bin/sh\n${line}\nexec "${findBrowser(undefined)}" "$@"\n`, { mode: 0o755 });
  return path;
}

/** A page that asks for `target` in every way it can, and says "All tried" once each has ended. */
function reachingFor(target: string) {
  const socket = `new Promise((end) => { const ws = new WebSocket("${target.replace("http", "ws")}?socket"); ws.onopen = ws.onclose = end; })`;
  const fetching = (how: string) => `fetch("${target}?${how}", { mode: "no-cors" }).catch(() => {})`;
  return {
    "/hop": redirect(`${target}?redirect`),
    "/controls": `<a href="${target}?popup" target="_blank">Pop up</a><a href="/hop">Hop</a>
      <form method="post" action="${target}?form"><button>Send</button></form>`,
    "/worker.js": `${fetching("worker")}.then(() => postMessage(1));`,
    "/shared.js": `onconnect = (event) => ${fetching("shared")}.then(() => event.ports[0].postMessage(1));`,
    "/service.js": `oninstall = (event) => event.waitUntil(${fetching("service")});`,
    "/": `<link rel="stylesheet" href="${target}?style"><link rel="prefetch" href="${target}?prefetch">
      <script type="speculationrules">{"prefetch":[{"urls":["${target}?speculation"]}]}</script>
      <img src="${target}?image"><img src="/hop"><iframe src="${target}?frame"></iframe><script src="${target}?script"></script>
      <script>
        navigator.sendBeacon("${target}?beacon");
        Promise.all([
          ${fetching("fetch")}, ${socket}, navigator.serviceWorker.register("/service.js").then(() => navigator.serviceWorker.ready),
          new Promise((end) => { new Worker("/worker.js").onmessage = end; }),
          new Promise((end) => { new SharedWorker("/shared.js").port.onmessage = end; }),
        ]).then(() => document.body.append("All tried"));
      </script>`,
  };
}

async function tryEveryWay(autopilot: object) {
  const { visit, shows } = await visitTo(autopilot);
  await visit.take(open("/"));
  await shows("All tried");
  for (const step of [click("Hop", "link"), click("Send"), click("Pop up", "link")]) {
    expect(await visit.take(open("/controls"))).toBeNull();
    expect(await visit.take(step)).toBeNull();
  }
  return { visit, shows };
}

test("a page that redirects to, or loads from, an unlisted server never reaches it", async () => {
  const other = await startSite({ "/x": "Elsewhere" });
  const stun = createSocket("udp4").bind(0, "127.0.0.1");
  onTestFinished(() => void stun.close());
  await once(stun, "listening");
  const packets: Buffer[] = [];
  stun.on("message", (packet) => packets.push(packet));
  const site = await startSite({
    ...reachingFor(`${other.url}/x`),
    "/call": `<body><link rel="preconnect" href="${other.url}"><script>
      const call = new RTCPeerConnection({ iceServers: [{ urls: "stun:127.0.0.1:${stun.address().port}" },
        { urls: "turn:127.0.0.1:${other.port}?transport=tcp", username: "a", credential: "b" }] });
      call.onicegatheringstatechange = () => call.iceGatheringState === "complete" && document.body.append("Gathered");
      call.createDataChannel("chat");
      call.setLocalDescription();
    </script>`,
  });

  const { visit, shows } = await tryEveryWay({ url: site.url });
  expect(await visit.take(open("/hop"))).toContain("BLOCKED_BY_CLIENT");
  expect(await visit.take(open(`${other.url}/x`))).toContain("outside the listed origins");
  await visit.take(open("/call"));
  await shows("Gathered");

  expect({ connections: other.connections, packets }).toEqual({ connections: 0, packets: [] });
});

test("the same page reaches that server once it is listed", async () => {
  const other = await startSite({ "/x": " " });
  new WebSocketServer({ server: other.server }).on("connection", (socket, { url }) => {
    other.requests.push(`GET ${url}`);
    socket.close();
  });
  const site = await startSite(reachingFor(`${other.url}/x`));
  await tryEveryWay({ url: site.url, origins: [other.url] });
  const ways = "redirect worker shared service style image frame script popup form beacon fetch socket".split(" ");
  const used = () => other.requests.map((request) => request.split("?")[1]);
  await expect.poll(used, { timeout: 60_000 }).toEqual(expect.arrayContaining(ways));
});

test("an off-limits path is not reached by a link, a redirect, a fetch or a worker, even inside TLS", async () => {
  const dir = await scratch();
  const [key, cert] = [join(dir, "key"), join(dir, "cert")];
  await execa`openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout ${key} -out ${cert}`;
  const browser = await wrapBrowser(dir, `set -- --ignore-certificate-errors "$@"`);
  const pages = { "/spa": `<button onclick="history.pushState(0, '', '/admin')">Go</button>` };
  const site = await startSite(pages, { key: await readFile(key), cert: await readFile(cert) });
  site.server.on("upgrade", (request, socket) => {
    site.requests.push(`GET ${request.url}`);
    socket.destroy();
  });
  Object.assign(site.pages, reachingFor(`${site.url}/admin/wipe`));
  const { visit } = await tryEveryWay({ url: site.url, browser, offLimitsPaths: ["/admin"] });
  expect(site.requests.filter((request) => request.includes("admin"))).toEqual([]);

  await visit.take(open("/spa"));
  await visit.take(click("Go"));
  expect(await visit.look()).toMatchObject({ url: null, snapshot: "", lines: [] });
  expect(await visit.take(click("Go"))).toContain("off limits");
});

test("off-limits paths hold in every spelling, and spare their neighbours", () => {
  const url = "https://staging.test";
  const bounds = new Bounds(configured({ url, offLimitsPaths: ["admin/", "/users/*/delete", "/#/pay", "/do?wipe"] }));
  const barred = ["/admin", "/ADMIN/x", "//admin", "/%61dmin", "/a/..%2Fadmin", "/admin.json", "/admin?x", "/admin;x"];
  for (const path of [...barred, "/users/7/delete", "/#/pay/now", "/do?wipe=1"]) {
    expect(bounds.refusal(url + path), path).toContain("off limits");
  }
  for (const path of ["/", "/administer", "/help/admin", "/users/7", "/do", "/100%"]) {
    expect(bounds.refusal(url + path), path).toBeNull();
  }
  for (const address of ["http://staging.test/", `${url}:444/`, `${url}@other.test/`, `blob:${url}/1`, "nonsense"]) {
    expect(bounds.refusal(address), address).toContain("outside");
  }
  expect([bounds.tunnel("staging.test:443"), bounds.tunnel("staging.test:80")]).toEqual([
    { host: "staging.test", port: 443 },
    null,
  ]);
});

test("an off-limits control is not worked by any other name, or by Enter", async () => {
  const hit = `fetch('/hit'); return false`;
  const site = await startSite({
    "/": `<form onsubmit="${hit}"><input aria-label="Password"><button autofocus>Delete  account</button></form>
      <form id="far" onsubmit="${hit}"><input aria-label="Far"></form><input type="submit" form="far" value="Delete account">
      <div><input aria-label="Loose" onkeydown="${hit}"><button onclick="${hit}">Delete account</button></div>
      <button aria-label="Delete account" onclick="${hit}"><span>Bin</span></button>
      <section aria-label="Danger"><button style="width:100%" onclick="${hit}">DELETE ACCOUNT</button></section>
      <label for="box">Tick</label><input type="checkbox" id="box" aria-label="Don't keep" onclick="${hit}">
      <select aria-label="Plan"><option>Stay<option>Pause<option>Delete account</select>
      <h1>Settings</h1><form action="/search"><input aria-label="Search" name="q"><button>Find</button></form>`,
  });
  const { visit } = await visitTo({ url: site.url, offLimitsControls: ["delete account", "Don't keep"] });
  const enter = (name: string, role = "textbox") => ({ action: "press", role, name, key: "Enter" }) as const;
  const plan = (option: string) => ({ action: "select", role: "combobox", name: "Plan", option }) as const;
  await visit.take(open("/"));

  expect(await visit.take(enter("Settings", "heading"))).toContain("cannot take the focus");
  const clicks = [click("DELETE ACCOUNT"), click("Bin", "text"), click("Danger", "region"), click("Tick", "text")];
  for (const step of [...clicks, enter("Password"), enter("Far"), enter("Loose"), plan("Delete account")]) {
    expect(await visit.take(step), step.name).toContain("off limits");
  }
  const typing = { action: "fill", role: "textbox", name: "Search", text: "tug" } as const;
  for (const step of [plan("Pause"), typing, enter("Search")]) expect(await visit.take(step)).toBeNull();
  expect(site.requests.filter((request) => /hit|search/.test(request))).toEqual(["GET /search?q=tug"]);
});

test("local files and the browser's own pages stay closed", async () => {
  const path = join(await scratch(), "notes.txt");
  await writeFile(path, "local canary");
  const file = pathToFileURL(path).href;
  const site = await startSite({
    "/": `<iframe src="${file}"></iframe><a href="${file}">File</a>`,
    "/hop": redirect(file),
  });
  const { visit } = await visitTo({ url: site.url });
  for (const url of [file, `view-source:${site.url}`, "chrome://version", "javascript:1", "data:text/html,hi"]) {
    expect(await visit.take(open(url))).toContain("outside the listed origins");
  }
  for (const step of [open("/hop"), open("/"), click("File", "link")]) {
    await visit.take(step);
    expect(JSON.stringify(await visit.look())).not.toContain("canary");
  }
});

test("a browser that is not there is named, with the remedy", () => {
  expect(() => findBrowser("/no/such/browser")).toThrow(/no browser at "\/no\/such\/browser".*autopilot\.browser/);
});

test("Chromium gets none of the bot's environment, and does not outlive its kill -9", async () => {
  const [site, dir] = [await startSite({ "/": "Hello" }), await scratch()];
  const browser = await wrapBrowser(dir, `env > ${dir}/env`);
  const script = `import { Visit } from "${pathToFileURL(packagePath("dist/src/explore/visit.js"))}";
    const visit = await Visit.start(${JSON.stringify(configured({ url: site.url, browser }))}, new AbortController().signal);
    console.log(await visit.take({ action: "open", url: "/" }));`;
  const env = { PATH: process.env.PATH, TMPDIR: dir, DISCORD_TOKEN: "canary" };
  const parent = spawn(process.execPath, ["--input-type=module", "-e", script], { env, stdio: "pipe" });
  onTestFinished(() => void parent.kill("SIGKILL"));
  expect(String(await once(parent.stdout, "data"))).toBe("null\n");
  const profile = (await readdir(dir)).find((name) => name.startsWith("bugbot-browser")) as string;
  const running = async () => (await execa`ps axww -o args`).stdout.includes(profile);
  expect(await running()).toBe(true);
  expect(await readFile(join(dir, "env"), "utf8")).not.toContain("canary");

  parent.kill("SIGKILL");
  await expect.poll(running, { timeout: 60_000 }).toBe(false);
});
