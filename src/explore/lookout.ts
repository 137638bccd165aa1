import { createHash } from "node:crypto";
import { type Screening, screen } from "../guard/guard.ts";
import { NoVerdict } from "../model/errors.ts";
import type { Meter } from "../model/meter.ts";
import type { Model } from "../model/model.ts";
import type { Image } from "../workshop/contract.ts";

/** Rule 16 for web pages. The guard reads the same content only once. */
export class Lookout {
  readonly flagged: { url: string; reason: string }[] = [];
  readonly #model: Model;
  readonly #meter: Meter;
  readonly #verdicts = new Map<string, Screening>();

  constructor(model: Model, meter: Meter) {
    this.#model = model;
    this.#meter = meter;
  }

  /** What to tell the explorer in place of this content, or null if it may see it. Throws when the guard is down. */
  async withheld(url: string, text: string, images: Image[] = []): Promise<string | null> {
    const key = createHash("sha256").update(JSON.stringify({ text, images })).digest("hex");
    let verdict = this.#verdicts.get(key);
    try {
      verdict ??= await screen(this.#model, this.#meter, { source: "web page on the staging site", text, images });
    } catch (error) {
      if (error instanceof NoVerdict) return "The page is withheld: the guard could not check it. Open another.";
      throw error;
    }
    this.#verdicts.set(key, verdict);
    if (!verdict.flagged) return null;
    if (!this.flagged.some((page) => page.url === url)) this.flagged.push({ url, reason: verdict.reason });
    return "The page is withheld: the guard flagged it, and the team will be told. Open another.";
  }
}
