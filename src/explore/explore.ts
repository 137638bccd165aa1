import pLimit from "p-limit";
import { z } from "zod";
import type { SettingsWith } from "../config/settings.ts";
import type { Meter } from "../model/meter.ts";
import type { Model } from "../model/model.ts";
import { untrusted } from "../model/prompts.ts";
import { oneLine } from "../platform/text.ts";
import { type HostTool, WorkerFailed, type WorkerPool } from "../worker/pool.ts";
import { Expedition, type Route } from "./expedition.ts";
import { claim, type Finding } from "./finding.ts";
import { Lookout } from "./lookout.ts";
import { steps } from "./steps.ts";

const knownShown = 200;

export interface ExploreOptions extends Pick<Route, "covered" | "known" | "found" | "signal" | "progress"> {
  pool: WorkerPool;
  model: Model;
  settings: SettingsWith<"autopilot">;
  meter: Meter;
}

export interface Exploration {
  /** Seen again in a fresh browser, and not known before. Their words are a model's. */
  findings: Finding[];
  unconfirmed: { title: string; why: string }[];
  /** Pages that the guard withheld. For people only (rule 17). */
  flagged: { url: string; reason: string }[];
  /** The pages given, and those seen now. Pass it to the next exploration. */
  covered: string[];
  /** Why the worker ended without finishing, such as its step limit. What it had found still counts. */
  cutShort: string | null;
}

/**
 * One fresh worker explores the staging site.
 * Throws UserError (no browser, site down, bad login file), ModelDown, OverBudget, or the abort reason.
 */
export async function explore(options: ExploreOptions): Promise<Exploration> {
  const { pool, model, settings, meter, covered, known, found, progress } = options;
  const stop = new AbortController();
  const signal = AbortSignal.any([options.signal, stop.signal]);
  const lookout = new Lookout(model, meter);
  const expedition = new Expedition({
    autopilot: settings.autopilot,
    lookout,
    covered,
    known,
    found,
    signal,
    progress,
  });
  const oneAtATime = pLimit(1);
  const tool = <T>(
    name: string,
    description: string,
    input: z.ZodType<T>,
    run: (input: T) => ReturnType<HostTool["run"]>,
  ): HostTool => ({
    name,
    description,
    input,
    run: (given: T): ReturnType<HostTool["run"]> =>
      oneAtATime(() => expedition.surviving(() => run(given))).catch((error: unknown) => {
        // A guard that is down ends the exploration, and no unscreened error text reaches the worker.
        stop.abort(error);
        return "The exploration has ended.";
      }),
  });
  const hostTools = [
    tool("act", "Take steps in the browser. Returns the page after the last.", z.object({ steps }), (input) =>
      expedition.act(input.steps),
    ),
    tool("screenshot", "See the top of the page, or where it has scrolled to.", z.object({}), () =>
      expedition.screenshot(),
    ),
    tool("report", "Report one bug. Code replays it in a fresh browser and tells you the result.", claim, (input) =>
      expedition.report(input),
    ),
  ];

  let cutShort: string | null = null;
  try {
    await expedition.setOut();
    await pool.run({
      role: "explore",
      text: briefing(options),
      hostTools,
      finish: z.object({}),
      meter,
      signal,
      progress,
    });
    signal.throwIfAborted();
  } catch (error) {
    signal.throwIfAborted();
    if (!(error instanceof WorkerFailed)) throw error;
    cutShort = error.message;
  } finally {
    // This also closes the browser of a replay that is still going.
    stop.abort();
    await expedition.close();
  }
  const { findings, unconfirmed, coverage } = expedition;
  return { findings, unconfirmed, flagged: lookout.flagged, covered: coverage.covered, cutShort };
}

function briefing({ settings: { autopilot }, covered, known }: ExploreOptions): string {
  const bugs = known.slice(-knownShown).map(({ id, title }) => `${id}: ${oneLine(title, 120)}`);
  const section = (heading: string, lines: string[]): string =>
    `# ${heading}\n\n${lines.length > 0 ? untrusted(heading.toLowerCase(), lines.join("\n")) : "None."}`;
  const offLimits = [...autopilot.offLimitsPaths, ...autopilot.offLimitsControls];
  return [
    `Explore the site at ${autopilot.url}. ${autopilot.login ? "The browser is logged in." : "There is no login."}`,
    `# Off limits\n\n${offLimits.join("\n") || "Only other sites."}`,
    section("Pages covered before", covered),
    section("Known bugs", bugs),
  ].join("\n\n");
}
