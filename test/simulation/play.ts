import { onTestFinished } from "vitest";
import { openStore } from "../../src/store/store.ts";
import { type drivers, storeConfig } from "../support/stores.ts";
import { ids } from "./fake-discord.ts";
import { History } from "./history.ts";
import { quorum, team } from "./truth.ts";

const yaml = `
discord: { guild: 1290000000000000001, forums: { bugs: 1290000000000000002 }, botChannel: 1290000000000000004 }
github: { repo: sample/game }
project: { test: npm test }
`;

/** A fresh store on which to play histories, one after another, and a tally of what they reached. */
export async function openSimulation(driver: (typeof drivers)[number]) {
  const config = await storeConfig(driver, yaml);
  const store = await openStore(config.settings, config.secrets);
  onTestFinished(() => store.close());
  const { guild, bugs, features, botChannel } = ids;
  const settings = {
    ...config.settings,
    discord: { ...config.settings.discord, guild, botChannel, forums: { bugs, features } },
    team: { members: team.map(({ id }) => id), quorum },
    // A post that got no verdict rests for a share of this, and a history must not depend on the clock.
    housekeeping: "0.001s",
  };
  const reached: Record<string, number> = {};
  return {
    reached,
    /** For a test that takes each step itself. Nothing fails in it unless the test sets a trap. */
    async directed() {
      const history = Object.assign(new History(0, store, settings), { faulty: false });
      history.models.mood = "good";
      await history.begin();
      return history;
    },
    /** Throws at the first step that breaks a rule. */
    async play(seed: number) {
      const history = new History(seed, store, settings);
      await history.play();
      const { violations, steps, counts } = history.truth;
      if (violations.length > 0) {
        const replay = `Replay it: FIRST_SEED=${seed} SEEDS=1 npm run soak`;
        throw new Error([`Seed ${seed} on the ${driver} store: ${violations[0]}`, ...steps, replay].join("\n"));
      }
      for (const [what, times] of Object.entries(counts)) reached[what] = (reached[what] ?? 0) + times;
    },
  };
}
