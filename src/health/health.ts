import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { sql } from "drizzle-orm";
import type { Logger } from "pino";
import type { Bot } from "../bot/bot.ts";
import type { Settings } from "../config/settings.ts";
import { unlessAborted } from "../platform/abort.ts";
import { metrics, onDiscord, type Phase } from "./metrics.ts";

const retryMs = 1000;
const patienceMs = 3000;

/** Serves /health and /metrics. A port that is taken, as by the bot that a standby waits for, is tried until it frees. */
export class Health {
  phase: Phase = { name: "starting" };
  readonly #server: Server;
  #retry: NodeJS.Timeout | undefined;

  constructor({ host, port }: Settings["health"], log: Logger) {
    this.#server = createServer((request, response) => {
      this.#answer(request, response).catch((err: unknown) => {
        log.warn({ err }, "could not read the metrics");
        response.writeHead(503).end();
      });
    });
    this.#server
      .on("listening", () => log.info({ host, port: (this.#server.address() as AddressInfo).port }, "serving health"))
      .on("error", (err) => {
        if (!this.#retry) log.warn({ cause: err.message }, "cannot serve health yet; trying until health.port is free");
        this.#retry = setTimeout(() => this.#server.listen(port, host), retryMs);
      })
      .listen(port, host);
  }

  close(): void {
    clearTimeout(this.#retry);
    this.#server.close().closeAllConnections();
  }

  async #answer({ url = "" }: IncomingMessage, response: ServerResponse): Promise<void> {
    const { phase } = this;
    const [path] = url.split("?");
    if (path === "/metrics") {
      const text = await unlessAborted(metrics(phase), AbortSignal.timeout(patienceMs));
      response.writeHead(200, { "content-type": "text/plain; version=0.0.4; charset=utf-8" }).end(text);
    } else if (path === "/health") {
      const parts =
        phase.name === "running" ? { discord: onDiscord(phase.bot), database: await answers(phase.bot) } : {};
      const healthy = phase.name !== "starting" && Object.values(parts).every(Boolean);
      response.writeHead(healthy ? 200 : 503, { "content-type": "application/json" });
      response.end(JSON.stringify({ state: phase.name, ...parts }));
    } else response.writeHead(404).end("Ask for /health or /metrics.\n");
  }
}

function answers({ studio }: Bot): Promise<boolean> {
  return unlessAborted(studio.db.execute(sql`select 1`), AbortSignal.timeout(patienceMs)).then(
    () => true,
    () => false,
  );
}
