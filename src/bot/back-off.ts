import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";

const memoryMs = 3_600_000;
const freeFailures = 3;
const firstWaitMs = 5000;
const longestWaitMs = 300_000;

/**
 * Records a failure, and gives the time to wait before exiting. Waiting after the failure, not before the next start,
 * slows a supervisor's loop while a set-up that has been mended starts at once.
 */
export async function backOffMs(dataDir: string, now: number = Date.now()): Promise<number> {
  const file = join(dataDir, "failed-starts");
  const earlier = (await readFile(file, "utf8").catch(() => "")).split("\n").map(Date.parse);
  const recent = [...earlier.filter((at) => now - at < memoryMs), now];
  // The data folder may be what is wrong, and that failure must not hide behind this one.
  await mkdir(dataDir, { recursive: true, mode: 0o700 })
    .then(() => writeFile(file, recent.map((at) => new Date(at).toISOString()).join("\n")))
    .catch(() => {});
  const excess = recent.length - freeFailures;
  return excess > 0 ? Math.min(firstWaitMs * 2 ** (excess - 1), longestWaitMs) : 0;
}
