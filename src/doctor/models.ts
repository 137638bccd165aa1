import type { Secrets } from "../config/secrets.ts";
import type { Settings } from "../config/settings.ts";
import { Model } from "../model/model.ts";
import { check, type Finding } from "./finding.ts";

export function checkModels(settings: Settings, secrets: Secrets): Promise<Finding> {
  return check("Models", async () => {
    const models = await new Model(settings, secrets).check();
    const names = (some: typeof models): string => some.map(({ model }) => model).join(", ");
    const problems = [...new Set(models.flatMap(({ problem }) => problem ?? []))];
    if (problems.length === 0) return ["ok", `The key works for ${names(models)}.`];
    // A model that is deprecated, or has no price, still answers.
    const usable = problems.every((problem) => /^(It is deprecated|Its price)/.test(problem));
    const lines = problems.map((text) => `${names(models.filter(({ problem }) => problem === text))}: ${text}`);
    return [usable ? "warn" : "fail", lines.join(" ")];
  });
}
