import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { startGitHub } from "../../demo/stand-ins/github/index.ts";
import type { Secrets } from "../../src/config/secrets.ts";
import { type SettingsWith, settingsSchema } from "../../src/config/settings.ts";
import { GitHub } from "../../src/github/github.ts";

export const draft = { branch: "fix/dc-1", base: "main", title: "Fix fuel", body: "Why.", labels: [], ignore: [] };

export async function folder() {
  const dir = await mkdtemp(join(tmpdir(), "bugbot-test-"));
  onTestFinished(() => rm(dir, { recursive: true, force: true }));
  return dir;
}

/** A small repository on the stand-in, and the bot's client for it. */
export async function studio() {
  const seed = await folder();
  await writeFile(join(seed, "fuel.js"), "price = 2\n");
  const hub = await startGitHub({ seed });
  onTestFinished(async () => {
    await hub.close();
    expect(hub.rejected).toEqual([]);
  });
  const settings = (extra = {}) =>
    settingsSchema.parse({ github: { ...hub.settings, ...extra } }) as SettingsWith<"github">;
  const connect = (secrets: Secrets = { GITHUB_TOKEN: hub.token }, extra = {}) => new GitHub(settings(extra), secrets);
  const github = connect();
  const pushFix = (branch = draft.branch) => hub.commit({ "fuel.js": "price = 1\n" }, { branch, by: "bugbot" });
  const openDraft = async () => {
    await pushFix();
    return github.ensureDraft(draft);
  };
  const writes = () => hub.requests.filter(({ method }) => method !== "GET");
  return { hub, github, settings, connect, pushFix, openDraft, writes };
}
