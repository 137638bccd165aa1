import { ModelDown } from "../model/errors.ts";
import { OverBudget } from "../model/meter.ts";
import type { Studio } from "./studio.ts";

export const bySpendLimit = "the model's spend limit";

/** Who or what paused the bot. While paused it stores posts and counts votes, but spends, pushes and tells nothing. */
export function pausedBy(studio: Studio): string | undefined {
  return studio.marks.get("paused");
}

export async function setPaused(studio: Studio, by: string | undefined): Promise<void> {
  await studio.marks.set("paused", by);
  studio.changes.emit("state");
}

export function modelIsDown(studio: Studio): boolean {
  return studio.marks.get("outage") !== undefined;
}

const outageBegan = new WeakMap<Studio, string>();

/** An outage is announced once, however many calls run into it. */
export async function noteOutage(
  studio: Studio,
  { spendLimit, message }: Pick<ModelDown, "spendLimit" | "message">,
): Promise<void> {
  const began = studio.marks.get("outage") ?? outageBegan.get(studio) ?? new Date().toISOString();
  outageBegan.set(studio, began);
  await studio.marks.set("outage", began);
  studio.log.warn({ reason: message }, "the model is not answering");
  if (spendLimit) await setPaused(studio, bySpendLimit);
  studio.changes.emit("state");
  await studio.community.tell(
    `outage:${began}:${spendLimit}`,
    spendLimit
      ? "🔴 The model account is at its spend limit, so I paused. Raise the limit, then use `/bugbot resume`."
      : "🟡 The model is not answering. Work waits, and nothing is lost. I will carry on when it is back.",
    { loud: spendLimit },
  );
}

export async function noteRecovery(studio: Studio): Promise<void> {
  if (!modelIsDown(studio)) return;
  outageBegan.delete(studio);
  await studio.marks.set("outage", undefined);
  studio.changes.emit("state");
}

/** A new day or a new limit makes a new allowance. */
function allowance({ settings }: Studio): string {
  return `${new Date().toISOString().slice(0, 10)}:${settings.limits.dayDollars}`;
}

export function outOfMoney(studio: Studio): boolean {
  return studio.marks.get("out-of-money") === allowance(studio);
}

/** Players would otherwise go unanswered with nothing to show why. */
async function noteOutOfMoney(studio: Studio): Promise<void> {
  if (outOfMoney(studio)) return;
  await studio.community.tell(
    `out-of-money:${allowance(studio)}`,
    "🔴 Today's budget is used up, so posts wait until midnight UTC. To go on sooner, raise `limits.dayDollars` and restart me.",
  );
  await studio.marks.set("out-of-money", allowance(studio));
  studio.changes.emit("state");
}

/** Runs a workflow that calls the model, and keeps the team told of what stops all calls. Errors still reach the caller. */
export async function watchingModel<T>(studio: Studio, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof ModelDown) await noteOutage(studio, error);
    if (error instanceof OverBudget && error.scope === "day") await noteOutOfMoney(studio);
    throw error;
  }
}
