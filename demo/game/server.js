import { once } from "node:events";
import { realpathSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";

const types = { html: "text/html", js: "text/javascript", css: "text/css" };

async function respond(request, response) {
  const path = request.url.split("?")[0].replace(/^\/$/, "/bridge");
  const file = /^\/[a-z]+$/.test(path) ? `/web${path}.html` : path;
  const type = types[/^\/(?:web|src)\/[a-z-]+\.([a-z]+)$/.exec(file)?.[1]];
  const body = type && (await readFile(new URL(`.${file}`, import.meta.url)).catch(() => null));
  response.writeHead(body ? 200 : 404, { "content-type": `${body ? type : "text/plain"}; charset=utf-8` });
  response.end(body || "Nothing out here but dust.");
}

/** Serves the web client on loopback. Port 0 takes any free port. */
export async function serve(port) {
  const server = createServer(respond).listen(port, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}

if (process.argv[1] && realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  const { url } = await serve(Number(process.argv[2] ?? 4680));
  console.log(`Driftwake is at ${url}`);
}
