interface Shared<T> {
  result: Promise<T>;
  controller: AbortController;
  waiting: number;
}

/** Callers with the same key share one run, which stops only when the last of them gives up. */
export class SharedRuns<T> {
  readonly #running = new Map<string, Shared<T>>();

  async join(key: string, signal: AbortSignal | undefined, start: (signal: AbortSignal) => Promise<T>): Promise<T> {
    signal?.throwIfAborted();
    const controller = new AbortController();
    const shared = this.#running.get(key) ?? { controller, waiting: 0, result: start(controller.signal) };
    this.#running.set(key, shared);
    shared.waiting++;
    try {
      return await new Promise<T>((resolve, reject) => {
        signal?.addEventListener("abort", () => reject(signal.reason), { signal: shared.controller.signal });
        shared.result.then(resolve, reject);
      });
    } finally {
      if (--shared.waiting === 0) {
        this.#running.delete(key);
        shared.controller.abort();
        await Promise.allSettled([shared.result]);
      }
    }
  }
}
