import Bree from "bree";
import { parseDuration } from "../config/duration.ts";
import { packagePath } from "../platform/package-path.ts";
import { nextCronTime } from "./cron.ts";

export interface Chime {
  name: string;
  /** A duration such as 30m, or a cron line in the machine's time zone. The settings' schema has checked it. */
  when: string;
  ring(): void;
}

export async function startClock(chimes: Chime[]): Promise<{ stop(): Promise<void> }> {
  const path = packagePath("dist", "src", "clock", "tick.js");
  const timed = chimes.map(({ name, when, ring }) => {
    const interval = parseDuration(when);
    // bree's own cron reader takes day 7 for Saturday, and wants both day fields to match where cron wants either.
    // So bree rings each minute, and the line is read here.
    return interval
      ? { job: { name, path, interval }, ring }
      : { job: { name, path, cron: "* * * * *" }, ring: whenDue(when, ring) };
  });
  const bree = new Bree({
    root: false,
    logger: false,
    jobs: timed.map(({ job }) => job),
    workerMessageHandler: ({ name }: { name: string }): void => timed.find(({ job }) => job.name === name)?.ring(),
    // A chime that falls while the last one's thread is still starting is simply skipped.
    errorHandler: (): void => undefined,
  });
  await bree.start();
  return bree;
}

/** Times that were missed, as when the machine slept, ring once. */
function whenDue(line: string, ring: () => void): () => void {
  let due = nextCronTime(line, new Date());
  return (): void => {
    const now = new Date();
    if (!due || now < due) return;
    due = nextCronTime(line, now);
    ring();
  };
}
