import { milliseconds } from "../config/duration.ts";
import type { Settings } from "../config/settings.ts";

/** Remembers what a model would not judge, so that each further try, which is paid for, waits twice as long. */
export class Patience {
  readonly #tries = new Map<string | number, { failures: number; notBefore: number }>();

  failures(key: string | number): number {
    return this.#tries.get(key)?.failures ?? 0;
  }

  resting(key: string | number): boolean {
    return (this.#tries.get(key)?.notBefore ?? 0) > Date.now();
  }

  /** Returns how many times it has failed. The first rest ends before the next tick. */
  failed(key: string | number, { housekeeping }: Settings): number {
    const failures = this.failures(key) + 1;
    const restMs = milliseconds(housekeeping) * 2 ** Math.min(failures - 2, 10);
    this.#tries.set(key, { failures, notBefore: Date.now() + restMs });
    return failures;
  }

  settled(key: string | number): void {
    this.#tries.delete(key);
  }
}
