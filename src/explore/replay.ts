import { setTimeout as sleep } from "node:timers/promises";
import type { Image } from "../workshop/contract.ts";
import { type Claim, evidenceOf } from "./finding.ts";
import type { Sight } from "./sight.ts";
import type { Visit } from "./visit.ts";

/** Slow text is not missing text, and an error can come a moment after the click. */
const patienceMs = 1500;

export type Replay =
  | { outcome: "shown"; url: string; sight: Sight; screenshot: Image }
  | { outcome: "not-shown"; why: string; sight: Sight };

/** Takes the claim's steps in a fresh browser and evaluates its check. */
export async function replay(explorer: Visit, { steps, check }: Claim): Promise<Replay> {
  const visit = await explorer.another();
  try {
    for (const step of steps) {
      // Text that an earlier visit left on the server would otherwise pass for what this step did.
      const before =
        check.kind === "text-present" && step.action !== "open" && step === steps.at(-1) && (await visit.look());
      if (before && evidenceOf(check, before)) {
        return {
          outcome: "not-shown",
          why: "The text was there before the last step. Drop that step, or check for other text.",
          sight: before,
        };
      }
      const failure = await visit.take(step);
      if (failure) return { outcome: "not-shown", why: `A step failed. ${failure}`, sight: await visit.look() };
    }
    let sight = await visit.look();
    for (const end = Date.now() + patienceMs; !evidenceOf(check, sight) && Date.now() < end; ) {
      await sleep(250);
      sight = await visit.look();
    }
    const { url } = sight;
    if (url === null) return { outcome: "not-shown", why: "The steps end outside the site.", sight };
    if (Boolean(evidenceOf(check, sight)) === (check.kind === "text-absent")) {
      return { outcome: "not-shown", why: `The check (${check.kind}: ${check.text}) did not hold.`, sight };
    }
    return { outcome: "shown", url, sight, screenshot: await visit.screenshot() };
  } finally {
    await visit.close();
  }
}
