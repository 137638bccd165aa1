import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { adversary, diagnoser, ponytail, writer } from "../demo/script/agents.ts";
import type { ModelRequest, ModelScript } from "../demo/stand-ins/model/index.ts";
import { postReports, quiet, repliedTo, waitFor, withStage } from "./community.ts";
import { elapsedMs, type Figures } from "./figures.ts";
import { inScratch, writeFiles } from "./project.ts";

const fixes = 12;
const modelCallMs = 2000;
const project = { test: 'for t in test/*.sh; do sh "$t" || exit; done' };

/** Twelve tickets from `/bugbot run` to their draft PRs, with one worker and with four. */
export function pool(): Promise<Figures> {
  return inScratch(async (seed) => {
    const gauges = Array.from({ length: fixes }, (_, n) => [`gauges/${n}`, "1\n"]);
    writeFiles(seed, { ...Object.fromEntries(gauges), "test/all.sh": "[ -d gauges ]\n" });
    const one = await runMs(seed, 1);
    const four = await runMs(seed, 4);
    return { poolSpeedup: one / four, poolOneWorkerMs: one, poolFourWorkersMs: four };
  });
}

function runMs(seed: string, workers: number): Promise<number> {
  const roles = {
    diagnose: slow((gauge) => diagnoser({ reproduction: `grep -x 2 ${gauge} || exit 42` })),
    write: slow((gauge) =>
      writer({
        test: { path: `test/${gauge.replace("/", "-")}.sh`, content: `grep -x 2 ${gauge}\n` },
        edits: [{ path: gauge, old: "1", new: "2" }],
      }),
    ),
    ponytail: slow(() => ponytail()),
    adversary: slow(() => adversary()),
  };
  const settings = { workers, project, limits: { openDrafts: fixes } };
  return withStage({ store: "embedded", seed, settings, roles }, async (stage) => {
    await stage.start();
    const posts = postReports(stage, fixes);
    await waitFor(stage, "the tickets", () => posts.every((post) => repliedTo(stage, post)));
    await quiet(stage);
    const summary = (): string | undefined => stage.privateMessages().find(({ text }) => /\*\*Run /.test(text))?.text;
    const took = await elapsedMs(async () => {
      await stage.discord.command(stage.team[0], "bugbot run").reply;
      await waitFor(stage, "the run's summary", () => summary() !== undefined);
    });
    const opened = stage.github.requests.filter(({ path, status }) => path.endsWith("/pulls") && status === 201);
    assert.equal(opened.length, fixes, `The run did not open ${fixes} drafts: ${summary()}`);
    return took;
  });
}

function slow(scriptFor: (gauge: string) => ModelScript): ModelScript {
  return async (request: ModelRequest) => {
    await sleep(modelCallMs);
    return scriptFor(`gauges/${/Gauge (\d+) is stuck/.exec(request.text)?.[1]}`)(request);
  };
}
