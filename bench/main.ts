import { Option, program } from "commander";
import { buttons } from "./buttons.ts";
import { cache } from "./cache.ts";
import { cli } from "./cli.ts";
import { type Figures, table } from "./figures.ts";
import { pool } from "./pool.ts";
import { replies } from "./replies.ts";
import { search } from "./search.ts";
import { sync } from "./sync.ts";
import { worker } from "./worker.ts";
import { workspace } from "./workspace.ts";

// The worker goes first, while this process is small and the disk is quiet.
const groups: Record<string, () => Promise<Figures>> = {
  worker,
  cache,
  cli,
  replies,
  search,
  buttons,
  sync,
  pool,
  workspace,
};

const { json, only } = program
  .name("npm run bench --")
  .description("Measures bugbot on the stand-ins. docs/performance.md gives the method.")
  .option("--json", "print one flat object")
  .addOption(new Option("--only <group>", "run one group").choices(Object.keys(groups)))
  .parse()
  .opts();

const figures: Figures = {};
for (const [name, measure] of Object.entries(groups)) {
  if (only && name !== only) continue;
  const began = Date.now();
  for (const [key, value] of Object.entries(await measure())) figures[key] = Number(value.toFixed(value < 10 ? 3 : 1));
  console.error(`bench: ${name} took ${Math.round((Date.now() - began) / 1000)} s`);
}
console.log(json ? JSON.stringify(figures, null, 2) : table(figures));
