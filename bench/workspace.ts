import assert from "node:assert/strict";
import { turns } from "../demo/script/agents.ts";
import { Checkouts } from "../src/proof/checkouts.ts";
import { runConfined } from "../src/sandbox/sandbox.ts";
import { elapsedMs, type Figures, median, repeat } from "./figures.ts";
import { withProject, writeFiles } from "./project.ts";

const sources = 5000;
// About the shape of this project's own node_modules: many small files and a few large ones.
const setup = `for p in $(seq 500); do
    mkdir -p node_modules/$p/lib && head -c 240000 /dev/urandom | split -b 8000 - node_modules/$p/lib/ || exit
  done
  head -c 180000000 /dev/urandom | split -b 18000000 - node_modules/binary-`;
const inventory =
  "git ls-files | xargs ls | wc -l; find node_modules -type f -exec cat {} + | wc -c; git status --short";

/** A private checkout of 5,000 files with 300 MB of dependencies in 15,010 more, once the base is prepared. */
export function workspace(): Promise<Figures> {
  const fill = (repo: string): void => {
    const file = (n: number): [string, string] => [`src/${n % 250}/${n}.js`, `export const part = ${n};\n`.repeat(150)];
    writeFiles(repo, Object.fromEntries(Array.from({ length: sources }, (_, n) => file(n))));
  };
  return withProject(
    { fill, project: { setup, test: "true" }, script: turns() },
    async ({ repository, settings, base }) => {
      const checkouts = new Checkouts(repository, settings);
      const basePrepareMs = await elapsedMs(async () =>
        assert.ok((await checkouts.baseline(base)).green, "Setup failed."),
      );
      const times = await repeat(5, async () => {
        const began = performance.now();
        const { spec, dispose } = await checkouts.open(base);
        const took = performance.now() - began;
        const { output } = await runConfined(spec, inventory, { timeoutMs: 120_000 });
        assert.equal(output, `${sources}\n300000000\n`, "The checkout is not whole.");
        await dispose();
        return took;
      });
      return { workspaceReadyMs: median(times), basePrepareMs };
    },
  );
}
