import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const slowest = /crashes|machines|services|demo-command|autopilot\/|histories/;

/** On a fresh checkout Vitest goes by file size, which leaves the longest stories to run alone at the end. */
class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number =>
      slowest.test(moduleId) ? 0 : moduleId.includes("/stories/") ? 1 : 2;
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    // Stories start real processes, so these limits only catch a hang.
    testTimeout: 240_000,
    hookTimeout: 240_000,
    maxWorkers: 4,
    sequence: { sequencer: SlowestFirst },
  },
});
