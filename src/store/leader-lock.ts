import postgres from "postgres";
import { Alarm } from "../platform/alarm.ts";
import { advisoryLocks } from "./locks.ts";
import type { Leadership } from "./store.ts";

const standbyPollMs = 1000;
const checkMs = 5000;
const reconnectMs = 100;
/** Long enough for a server to restart, and shorter than the minute after which it gives up on a silent leader. */
const patienceMs = 30_000;

/** A session advisory lock on a connection of its own. The server frees it when that connection ends. */
export class LeaderLock {
  readonly #session: postgres.Sql;
  readonly #alarm = new Alarm();
  #closed = false;

  constructor(url: string, options: postgres.Options<Record<string, never>>) {
    this.#session = postgres(url, {
      ...options,
      max: 1,
      max_lifetime: null,
      idle_timeout: 0,
      query_timeout: 5,
      onclose: this.#alarm.ring,
    });
  }

  async take({ onWaiting, onLost }: Leadership): Promise<void> {
    let waiting = false;
    for (let state = await this.#try(); state !== "ours"; state = await this.#try()) {
      if (this.#closed) throw new Error("The store was closed while this bot waited as a standby.");
      if (state === "taken" && !waiting) {
        waiting = true;
        onWaiting();
      }
      await this.#alarm.sleep(standbyPollMs);
    }
    void this.#keep(onLost);
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#alarm.ring();
    await this.#session.end({ timeout: 1 });
  }

  /** Asking again is harmless on the session that holds the lock, and takes it back on a new one. */
  async #keep(onLost: () => void): Promise<void> {
    let heldAt = performance.now();
    for (let wait = checkMs; ; ) {
      await this.#alarm.sleep(wait);
      const state = await this.#try();
      if (this.#closed) return;
      if (state === "ours") heldAt = performance.now();
      else if (state === "taken" || performance.now() - heldAt > patienceMs) return onLost();
      wait = state === "ours" ? checkMs : reconnectMs;
    }
  }

  async #try(): Promise<"ours" | "taken" | "unreachable"> {
    try {
      // Without keepalives, a leader whose machine died would hold the lock for hours.
      const [row] = await this.#session`
        select pg_try_advisory_lock(${advisoryLocks.leader}) as ours,
          set_config('tcp_keepalives_idle', '45', false),
          set_config('tcp_keepalives_interval', '5', false),
          set_config('tcp_keepalives_count', '3', false)`;
      return row?.ours ? "ours" : "taken";
    } catch {
      return "unreachable";
    }
  }
}
