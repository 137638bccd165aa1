import { readFileSync } from "node:fs";

export type Figures = Record<string, number>;

const targets: Record<string, string> = {
  firstRequestMs: "≤ ½ the peer",
  sixTurnsMs: "≤ ½ the peer",
  peakMB: "≤ ½ the peer",
  firstRequestBytes: "≤ ¼ the peer",
  cacheReadShare: "≥ 0.85",
  quietSyncRequests: "≤ 12",
  quietSyncModelCalls: "0",
  replyOverheadP95Ms: "≤ 100",
  buttonAckP99Ms: "≤ 250",
  poolSpeedup: "≥ 3.5",
  workspaceReadyMs: "≤ 2000",
  botEmbeddedMB: "≤ 450",
  botPostgresMB: "≤ 200",
};

export function table(figures: Figures): string {
  const rows = Object.entries(figures).map(([key, value]) => [key, String(value), targets[key] ?? ""] as const);
  return [["Key", "Value", "Target"] as const, ...rows]
    .map(([key, value, target]) => `${key.padEnd(30)}${value.padStart(10)}   ${target}`.trimEnd())
    .join("\n");
}

/** By nearest rank, so it is always a value that was measured. */
export function percentile(values: number[], share: number): number {
  const value = values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
  if (value === undefined || !Number.isFinite(value)) throw new Error("Nothing was measured.");
  return value;
}

export function median(values: number[]): number {
  return percentile(values, 0.5);
}

export async function elapsedMs(work: () => unknown): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** One after another. */
export async function repeat<T>(times: number, work: (n: number) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  for (let n = 0; n < times; n++) results.push(await work(n));
  return results;
}

/** `VmRSS` is what a process holds in memory now, and `VmHWM` the most that it ever held. */
export function memoryMB(pid: number, field: "VmRSS" | "VmHWM"): number {
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}
