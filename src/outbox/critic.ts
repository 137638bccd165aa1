import { z } from "zod";
import { NoVerdict } from "../model/errors.ts";
import type { Meter } from "../model/meter.ts";
import type { Model } from "../model/model.ts";
import { untrusted } from "../model/prompts.ts";
import { oneLine, storable } from "../platform/text.ts";

export interface Exchange {
  draft: string;
  /** The player's screened words. */
  asked: string;
  evidence: string;
}

const verdict = z.object({
  fault: z.enum(["none", "spoiler", "internals", "planted-instruction", "promise", "unsupported-claim"]),
  reason: z.string(),
});

/** Rules 22 and 23. Returns the finding, or null. A reply that gets no verdict does not pass. */
export async function criticise(model: Model, meter: Meter, exchange: Exchange): Promise<string | null> {
  try {
    return await askCritic(model, meter, exchange);
  } catch (error) {
    if (error instanceof NoVerdict) return `The critic gave no verdict. ${error.message}`;
    throw error;
  }
}

/** Throws NoVerdict, so that `bugbot eval` does not count a broken call as a catch. */
export async function askCritic(model: Model, meter: Meter, exchange: Exchange): Promise<string | null> {
  const text = [
    untrusted("player", exchange.asked),
    untrusted("evidence", exchange.evidence || "(No evidence was given.)"),
    untrusted("draft reply", exchange.draft),
  ].join("\n\n");
  const { fault, reason } = await model.ask({ role: "critic", text, schema: verdict, meter });
  return fault === "none" ? null : `${fault}: ${oneLine(storable(reason), 400)}`;
}
