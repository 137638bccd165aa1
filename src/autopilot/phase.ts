import { GitHubDown } from "../github/github.ts";
import { ModelDown } from "../model/errors.ts";
import { OverBudget } from "../model/meter.ts";
import { Alarm } from "../platform/alarm.ts";
import { GitFailed } from "../repository/git.ts";
import { haltAfterFailures } from "../runs/dispatch.ts";
import type { Run } from "../runs/runs.ts";
import { overBudget } from "../runs/steps.ts";
import { pausedBy, watchingModel } from "../studio/pause.ts";
import type { Studio } from "../studio/studio.ts";

/** Does `work` if the run may go on, and throws if it may not. A pause or an outage is waited out. */
export async function phase<T>(studio: Studio, run: Run, work: () => Promise<T>): Promise<T> {
  for (;;) {
    await haltAfterFailures(studio, run);
    await run.checkpoint();
    if (pausedBy(studio)) {
      await next(studio, run, ["state", "tick"]);
      continue;
    }
    try {
      return await watchingModel(studio, work);
    } catch (error) {
      if (error instanceof OverBudget) await overBudget(run, error.scope, error.message);
      if (![ModelDown, GitHubDown, GitFailed].some((outage) => error instanceof outage)) throw error;
      studio.log.warn({ err: error, run: run.id }, "autopilot waits, and will try again at the next tick");
      await next(studio, run, ["tick"]);
    }
  }
}

async function next({ changes }: Studio, { signal }: Run, events: ("state" | "tick")[]): Promise<void> {
  const alarm = new Alarm();
  for (const event of events) changes.on(event, alarm.ring);
  signal.addEventListener("abort", alarm.ring);
  if (!signal.aborted) await alarm.sleep(60_000);
  for (const event of events) changes.off(event, alarm.ring);
  signal.removeEventListener("abort", alarm.ring);
}
