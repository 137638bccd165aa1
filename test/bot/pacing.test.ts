import { expect, test } from "vitest";
import { backOffMs } from "../../src/bot/back-off.ts";
import { loginWaitMs } from "../../src/bot/login-quota.ts";
import { scratchDir } from "../support/stores.ts";

const day = 86_400_000;

test.for([0, 1000, 60_000])("a bot that crashes %i ms after each login never uses up the day's logins", (lifeMs) => {
  let remaining = 1000;
  for (let now = 0; remaining > 0; now += lifeMs) {
    const waitMs = loginWaitMs({ total: 1000, remaining, reset_after: day - now, max_concurrency: 1 });
    if (remaining > 500) expect(waitMs).toBe(0);
    now += waitMs;
    if (now >= day) break;
    remaining--;
  }
  expect(remaining).toBeGreaterThanOrEqual(50);
});

test("failed starts wait longer and longer, up to five minutes, and are forgotten after an hour", async () => {
  const dataDir = await scratchDir();
  const seconds: number[] = [];
  for (let n = 0; n < 11; n++) seconds.push((await backOffMs(dataDir, day + n)) / 1000);
  expect(seconds).toEqual([0, 0, 0, 5, 10, 20, 40, 80, 160, 300, 300]);
  expect(await backOffMs(dataDir, day + 3_700_000)).toBe(0);
});
