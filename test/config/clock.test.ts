import { expect, onTestFinished, test, vi } from "vitest";
import { startClock } from "../../src/clock/clock.ts";
import { nextCronTime } from "../../src/clock/cron.ts";

// Saturday, 2 January 2027.
const saturday = new Date(2027, 0, 2, 17, 45, 30);

test.each([
  ["0 9 * * 1-5", new Date(2027, 0, 4, 9)],
  ["0 9 * * 7", new Date(2027, 0, 3, 9)],
  ["0 9 1 * 1", new Date(2027, 0, 4, 9)],
  ["*/20 * * * *", new Date(2027, 0, 2, 18)],
  ["@daily", new Date(2027, 0, 3)],
])("%s means what it means to cron", (line, next) => expect(nextCronTime(line, saturday)).toEqual(next));

test("bree rings a cron line at its minute, and no other line", async () => {
  // Only the date is moved: bree's timer and its thread are real.
  vi.useFakeTimers({ toFake: ["Date"], now: new Date(2027, 0, 3, 8, 59, 58) });
  const rung: string[] = [];
  const lines = ["0 9 * * 6", "1 9 * * 7", "0 9 * * 7"];
  const clock = await startClock(lines.map((when, at) => ({ name: `line-${at}`, when, ring: () => rung.push(when) })));
  onTestFinished(async () => {
    vi.useRealTimers();
    await clock.stop();
  });
  vi.setSystemTime(new Date(2027, 0, 3, 9, 0, 0));
  while (rung.length === 0) await new Promise((resolve) => setTimeout(resolve, 50));
  await clock.stop();
  expect(rung).toEqual(["0 9 * * 7"]);
});
