import { ModelDown, NoVerdict } from "../../src/model/errors.ts";
import type { Truth } from "./truth.ts";

export const places = [
  "store",
  "reply",
  "discord read",
  "card",
  "guard",
  "triage",
  "match",
  "job",
  "fetch",
  "push",
  "pull request",
  "github read",
] as const;
export type Place = (typeof places)[number];

export interface Trap {
  place: Place;
  when: "before" | "after";
  /** How many calls go through first. */
  skip: number;
  does: "crash" | "fail" | "garble" | (() => Promise<void>);
}

export class Injected extends Error {}

/** One life of the bot's contact with the world. After a crash, whatever it still tries to do fails. */
export class Edge {
  dead = false;
  readonly #truth: Truth;
  readonly #traps: Trap[];

  constructor(truth: Truth, traps: Trap[]) {
    this.#truth = truth;
    this.#traps = traps;
  }

  async call<T>(place: Place, effect: () => T): Promise<Awaited<T>> {
    await this.pass(place, "before");
    this.needLife();
    const result = await effect();
    await this.pass(place, "after");
    this.needLife();
    return result;
  }

  needLife() {
    if (this.dead) throw new Injected("The bot is dead.");
  }

  pass(place: Place, when: Trap["when"]): Promise<void> | undefined {
    this.needLife();
    const index = this.#traps.findIndex((trap) => trap.place === place && trap.when === when && trap.skip-- <= 0);
    if (index < 0) return undefined;
    const [{ does }] = this.#traps.splice(index, 1);
    this.#truth.steps.push(`    ${when} ${place}: ${typeof does === "string" ? does : "meanwhile"}`);
    if (typeof does !== "string") return does();

    this.#truth.count(does === "crash" ? `crashes ${when} ${place}` : "service faults");
    if (does === "crash") this.#truth.count("crashes");
    this.dead = does === "crash";
    if (this.dead || place === "store") this.#forgiveVerdictsInFlight();
    if (this.dead || !["guard", "triage", "match"].includes(place)) throw new Injected(`${place} failed.`);
    throw does === "garble" ? new NoVerdict("It missed its schema.") : new ModelDown("It is overloaded.");
  }

  /** Each of the two workers' last verdicts may not have reached the store. Older ones must survive. */
  #forgiveVerdictsInFlight() {
    for (const [run, failures] of this.#truth.failuresInARow) this.#truth.failuresInARow.set(run, failures - 2);
  }
}
