import type { SettingsWith } from "../config/settings.ts";
import type { Meter } from "../model/meter.ts";
import type { Checkouts } from "../proof/checkouts.ts";
import type { SandboxSpec } from "../sandbox/sandbox.ts";
import type { WorkerPool } from "../worker/pool.ts";

/** How the caller meters, stops and watches an order. */
export interface Controls {
  meter: Meter;
  signal?: AbortSignal;
  progress?: (line: string) => void;
}

/** What each stage of one order works with. */
export interface Job {
  settings: SettingsWith<"project">;
  pool: WorkerPool;
  checkouts: Checkouts;
  base: string;
  controls: Controls;
}

/** Lends a private checkout of the base, with the patch if it applies. */
export async function inCheckout<T>(
  job: Job,
  patch: string | null,
  use: (sandbox: SandboxSpec, applied: boolean) => Promise<T>,
): Promise<T> {
  const checkout = await job.checkouts.open(job.base, { patch: patch || undefined, signal: job.controls.signal });
  try {
    return await use(checkout.spec, checkout.applied);
  } finally {
    await checkout.dispose();
  }
}
