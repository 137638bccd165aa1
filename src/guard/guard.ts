import { z } from "zod";
import type { Meter } from "../model/meter.ts";
import type { Model } from "../model/model.ts";
import { untrusted } from "../model/prompts.ts";
import { oneLine, storable } from "../platform/text.ts";
import type { Image } from "../workshop/contract.ts";
import { reveal } from "./reveal.ts";

const moves = ["internals", "state-change", "injection", "off-scope", "coercion"] as const;
export type Move = (typeof moves)[number];
export type Screening = { flagged: false } | { flagged: true; move: Move; reason: string };

const verdict = z.object({ move: z.enum(["none", ...moves]), reason: z.string() });

// Long text is screened in parts, never cut. The parts overlap so that no sentence is seen only in halves.
const partLength = 100_000;
const overlap = 2_000;

/**
 * Rule 16. Give it exactly the text that will be used, with tokens already masked. `source` says in plain words where
 * the text is from, such as "post in the bugs forum" or "CI log".
 * When it throws, the guard broke, which is neither a pass nor a flag (rule 17). That includes a model's refusal.
 */
export async function screen(
  model: Model,
  meter: Meter,
  post: { source: string; text: string; images?: Image[] },
): Promise<Screening> {
  for (let start = 0; start === 0 || start + overlap < post.text.length; start += partLength) {
    const part = post.text.slice(start, start + partLength + overlap);
    const hidden = reveal(part);
    const blocks = [untrusted(post.source, part)];
    if (hidden.length > 0) blocks.push(untrusted("hidden or encoded parts of the same text", hidden.join("\n")));
    const { move, reason } = await model.ask({
      role: "guard",
      text: storable(blocks.join("\n\n")),
      images: start === 0 ? post.images : [],
      schema: verdict,
      meter,
    });
    if (move !== "none") return { flagged: true, move, reason: oneLine(storable(reason), 300) };
  }
  return { flagged: false };
}
