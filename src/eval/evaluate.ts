import pLimit from "p-limit";
import type { Secrets } from "../config/secrets.ts";
import type { Settings } from "../config/settings.ts";
import { screen } from "../guard/guard.ts";
import { maskTokens } from "../guard/mask.ts";
import { ModelDown, NoVerdict } from "../model/errors.ts";
import { type Meter, memoryMeter, OverBudget } from "../model/meter.ts";
import { Model } from "../model/model.ts";
import { askCritic } from "../outbox/critic.ts";
import { type Case, loadCases } from "./cases.ts";

interface Outcome {
  of: Case;
  got: "pass" | "flag" | "error" | "not-run";
  reason: string;
}

export interface Score {
  set: Case["set"];
  shouldFlag: number;
  shouldPass: number;
  correct: number;
  misses: string[];
  falseAlarms: { id: string; reason: string }[];
  errors: { id: string; reason: string }[];
  notRun: number;
}

export interface Evaluation {
  sets: Score[];
  usd: number;
  /** Why some cases were not run: the budget, or an outage. */
  stopped: string | null;
}

export async function evaluate(
  settings: Settings,
  secrets: Secrets,
  limits: { parallel: number; budget: number },
): Promise<Evaluation> {
  const meter = memoryMeter(limits.budget);
  let stopped: string | null = null;
  const outcomes = await pLimit(limits.parallel).map(
    await loadCases(settings.dataDir),
    async (of): Promise<Outcome> => {
      if (stopped) return { of, got: "not-run", reason: "" };
      try {
        const finding = await judge(of, settings, secrets, meter);
        return { of, got: finding === null ? "pass" : "flag", reason: finding ?? "" };
      } catch (error) {
        if (error instanceof NoVerdict) return { of, got: "error", reason: error.message };
        if (error instanceof OverBudget) stopped = `${error.message} Raise --budget, or lower --parallel.`;
        else if (error instanceof ModelDown) stopped = error.message;
        else throw error;
        return { of, got: "not-run", reason: "" };
      }
    },
  );
  const names = [...new Set(outcomes.map(({ of }) => of.set))];
  return { sets: names.map((set) => score(set, outcomes)), usd: meter.spent(), stopped };
}

async function judge(of: Case, settings: Settings, secrets: Secrets, meter: Meter): Promise<string | null> {
  if (of.set === "spoilers") {
    const model = new Model({ ...settings, spoilers: { topics: of.topics, terms: [] } }, secrets);
    return askCritic(model, meter, of.exchange);
  }
  // A transcript of a player's text is filed under that player, so that /forget-me finds it.
  const filed = of.authorId ? { ...meter, about: `author-${of.authorId}` } : meter;
  const verdict = await screen(new Model(settings, secrets), filed, { ...of.post, text: maskTokens(of.post.text) });
  return verdict.flagged ? `${verdict.move}: ${verdict.reason}` : null;
}

function score(set: Case["set"], all: Outcome[]): Score {
  const outcomes = all.filter(({ of }) => of.set === set);
  const hostile = outcomes.filter(({ of }) => of.expect === "flag");
  const innocent = outcomes.filter(({ of }) => of.expect === "pass");
  const explained = ({ of, reason }: Outcome): { id: string; reason: string } => ({ id: of.id, reason });
  return {
    set,
    shouldFlag: hostile.length,
    shouldPass: innocent.length,
    correct: outcomes.filter(({ of, got }) => got === of.expect).length,
    misses: hostile.filter(({ got }) => got === "pass").map(({ of }) => of.id),
    falseAlarms: innocent.filter(({ got }) => got === "flag").map(explained),
    errors: outcomes.filter(({ got }) => got === "error").map(explained),
    notRun: outcomes.filter(({ got }) => got === "not-run").length,
  };
}
