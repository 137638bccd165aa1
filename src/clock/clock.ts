import Bree from "bree";
import { parseDuration } from "../config/duration.ts";
import { packagePath } from "../platform/package-path.ts";
import { messageOf, UserError } from "../platform/user-error.ts";

export interface Chime {
  name: string;
  /** A duration such as 30m, or a cron line in the machine's time zone. */
  when: string;
  ring(): void;
}

export async function startClock(chimes: Chime[]): Promise<{ stop(): Promise<void> }> {
  const path = packagePath("dist", "src", "clock", "tick.js");
  const timing = (when: string): { interval: number } | { cron: string } => {
    const interval = parseDuration(when);
    return interval ? { interval } : { cron: when };
  };
  const bree = new Bree({
    root: false,
    logger: false,
    jobs: chimes.map(({ name, when }) => ({ name, path, ...timing(when) })),
    workerMessageHandler: ({ name }: { name: string }): void => chimes.find((chime) => chime.name === name)?.ring(),
    // A chime that falls while the last one's thread is still starting is simply skipped.
    errorHandler: (): void => undefined,
  });
  try {
    await bree.start();
  } catch (error) {
    throw new UserError(
      `schedule: write an interval such as 30m, or a cron line such as "0 9 * * 1-5". ${messageOf(error)}`,
    );
  }
  return bree;
}
