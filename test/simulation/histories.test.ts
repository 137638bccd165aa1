import { expect, test } from "vitest";
import { openSimulation } from "./play.ts";

const seeds = (first: number, count: number) => Array.from({ length: count }, (_, index) => first + index);
const soaking = process.env.SEEDS !== undefined;

if (soaking) {
  const minutes = 20;
  const list = seeds(Number(process.env.FIRST_SEED ?? 1000), Number(process.env.SEEDS));
  test(`the rules hold for ${list.length} seeds, or as many as fit in ${minutes} minutes`, {
    timeout: (minutes + 3) * 60_000,
  }, async () => {
    const stores = { postgres: await openSimulation("postgres"), embedded: await openSimulation("embedded") };
    const until = Date.now() + minutes * 60_000;
    const broken: Error[] = [];
    for (const seed of list) {
      if (Date.now() > until || broken.length >= 10) break;
      await stores[seed % 25 === 0 ? "embedded" : "postgres"].play(seed).catch((error) => broken.push(error));
    }
    if (broken.length > 0) throw new Error(broken.map(({ message }) => message).join("\n\n"));
    console.log({ postgres: stores.postgres.reached, embedded: stores.embedded.reached });
  });
} else {
  test("rules 3, 5, 9, 10, 13 to 15, 17, 20 and 23 hold through 200 histories, and nothing is lost", {
    timeout: 600_000,
  }, async () => {
    const { play, reached } = await openSimulation("postgres");
    for (const seed of seeds(1, 200)) await play(seed);

    // Histories that never got anywhere would break no rule either.
    const atLeast = {
      "pushes unasked": 30,
      "pushes after a question": 60,
      decisions: 120,
      reversals: 25,
      objections: 50,
      flags: 40,
      halts: 3,
      merges: 10,
      "pull closed": 2,
      "service faults": 80,
      crashes: 80,
      "crashes after push": 1,
      "crashes after pull request": 1,
      "crashes after reply": 1,
      "reports seen through": 80,
    };
    for (const [what, least] of Object.entries(atLeast)) expect(reached[what], what).toBeGreaterThanOrEqual(least);
  });

  test("the same rules hold on the embedded store", async () => {
    const { play, reached } = await openSimulation("embedded");
    for (const seed of seeds(201, 4)) await play(seed);
    for (const what of ["reports seen through", "crashes"]) expect(reached[what], what).toBeGreaterThan(0);
  });
}
