/** Runs work one at a time for each key, and different keys side by side. */
export class Turns {
  readonly #tails = new Map<string | number, Promise<unknown>>();

  take<T>(key: string | number, work: () => Promise<T>): Promise<T> {
    const result = (this.#tails.get(key) ?? Promise.resolve()).then(work);
    const tail = result
      .catch(() => undefined)
      .then(() => {
        if (this.#tails.get(key) === tail) this.#tails.delete(key);
      });
    this.#tails.set(key, tail);
    return result;
  }
}

/**
 * Wraps a job that brings something up to date. Calls for one key never overlap, and all that come while it runs
 * share one further pass, so a burst of events costs two passes.
 */
export function coalesced<K extends string | number, T>(job: (key: K) => Promise<T>): (key: K) => Promise<T> {
  const turns = new Turns();
  const waiting = new Map<K, Promise<T>>();
  return (key: K): Promise<T> => {
    const pass =
      waiting.get(key) ??
      turns.take(key, () => {
        waiting.delete(key);
        return job(key);
      });
    waiting.set(key, pass);
    return pass;
  };
}
