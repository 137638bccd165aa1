import type { BrowserContext } from "playwright-core";
import type { Bounds } from "./bounds.ts";

/** Something that code saw happen. "blocked" is our own doing and "dialog" is only news, so neither is a bug. */
export interface Problem {
  kind: "exception" | "console-error" | "failed-request" | "blocked" | "dialog";
  text: string;
  /** The script that raised it, where there is one. */
  source?: string;
}

export function watchProblems(context: BrowserContext, bounds: Bounds, note: (problem: Problem) => void): void {
  context.on("weberror", (event) => {
    const { name, message, stack } = event.error();
    const source = /^\s+at .*?(https?:\S+?):\d+:\d+/m.exec(stack ?? "")?.[1];
    note({ kind: "exception", text: `${name || "Error"}: ${message}`, source });
  });
  context.on("console", (message) => {
    const text = message.text();
    // Chromium logs each failed request too, without its address.
    if (message.type() !== "error" || text.startsWith("Failed to load resource")) return;
    const socket = /^WebSocket connection to '([^']+)'/.exec(text)?.[1];
    if (socket && bounds.refusal(socket)) note({ kind: "blocked", text: socket });
    else note({ kind: "console-error", text, source: message.location().url });
  });
  context.on("response", (response) => {
    if (response.status() < 400) return;
    note({ kind: "failed-request", text: `${response.request().method()} ${response.url()} ${response.status()}` });
  });
  context.on("requestfailed", (request) => {
    const reason = request.failure()?.errorText ?? "";
    if (reason.includes("BLOCKED_BY_CLIENT")) note({ kind: "blocked", text: request.url() });
    else if (!reason.includes("ABORTED")) {
      note({ kind: "failed-request", text: `${request.method()} ${request.url()} ${reason}` });
    }
  });
  context.on("dialog", (dialog) => {
    note({ kind: "dialog", text: `${dialog.message()} (dismissed)` });
    (dialog.type() === "beforeunload" ? dialog.accept() : dialog.dismiss()).catch(() => {});
  });
}
