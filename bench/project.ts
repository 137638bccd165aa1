import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { type ModelScript, type ModelStandIn, startModel } from "../demo/stand-ins/model/index.ts";
import { loadConfig } from "../src/config/load.ts";
import type { SettingsWith } from "../src/config/settings.ts";
import { Model } from "../src/model/model.ts";
import { removeTree } from "../src/proof/folders.ts";
import { git } from "../src/repository/git.ts";
import { Repository } from "../src/repository/repository.ts";
import type { FixOrder } from "../src/workshop/contract.ts";

export interface Project {
  settings: SettingsWith<"project">;
  repository: Repository;
  base: string;
  api: ModelStandIn;
  model: Model;
}

export async function inScratch<T>(use: (dir: string) => Promise<T>): Promise<T> {
  const dir = mkdtempSync(join(tmpdir(), "bugbot-bench-"));
  try {
    return await use(dir);
  } finally {
    await removeTree(dir);
  }
}

export function writeFiles(dir: string, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
}

/** A git repository that `fill` gives its files, the bot's clone of it, and a scripted model. */
export function withProject<T>(
  o: { fill(repo: string): void; project: object; script: ModelScript },
  use: (project: Project) => Promise<T>,
): Promise<T> {
  return inScratch(async (dir) => {
    const repo = join(dir, "repo");
    o.fill(repo);
    await git(repo, ["init", "--quiet"]);
    await git(repo, ["add", "--all"]);
    await git(repo, [
      "-c",
      "user.name=Sample",
      "-c",
      "user.email=sample@example.com",
      "commit",
      "--quiet",
      "-m",
      "Start",
    ]);
    writeFiles(dir, { "bugbot.yaml": stringify({ project: o.project }) });
    const { settings } = loadConfig(join(dir, "bugbot.yaml"), ["project"]);
    const repository = await Repository.open(join(settings.dataDir, "clone.git"), { url: repo });
    const { commit: base } = await repository.fetchHead();
    const api = await startModel(o.script);
    const model = new Model(settings, { ANTHROPIC_API_KEY: api.key, ANTHROPIC_BASE_URL: api.url });
    return use({ settings, repository, base, api, model }).finally(() => api.close());
  });
}

export function orderFor(summary: string, text: string): FixOrder {
  const reports = [{ author: "sample_player", text, images: [] }];
  const brief = { kind: "bug" as const, summary, reports, decisions: [], guidance: [] };
  return { brief, diagnosis: null, onlyPart: null, previousPatch: null, feedback: [], capLifted: false };
}
