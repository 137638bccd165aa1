import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { BotProcess } from "../../../demo/bot-process.ts";
import { finish, turns } from "../../../demo/script/agents.ts";
import type { KnownReport } from "../../../demo/script/reports.ts";
import { openWorld, type World } from "../../support/world.ts";

/** A world for `bugbot autopilot`: no bot, no Discord, and an explorer that finds nothing. */
export async function openCockpit({ settings, env, ...options }: Parameters<typeof openWorld>[0] = {}) {
  const world = await openWorld({
    ...options,
    start: false,
    settings: { discord: undefined, team: undefined, ...settings },
    env: { DISCORD_TOKEN: undefined, ...env },
  });
  world.roles.explore = turns(finish({}));
  await world.writeSettings();
  return world;
}

export function launch(world: World, duration = "10m") {
  const bot = new BotProcess(["autopilot", duration], world.options.dir, world.env);
  world.bot = bot;
  const folder = () => bot.lines.find((line) => line.startsWith("Run folder: "))?.slice(12) ?? "";
  return Object.assign(bot, {
    folder,
    output: () => bot.lines.join("\n"),
    note: (name: string) => readFile(join(folder(), name), "utf8"),
  });
}

export function fileIssue(world: World, { report }: KnownReport) {
  return world.github.openIssue({ ...report, labels: ["claude-fix"] });
}

export async function fixBranches(world: World) {
  return Object.keys(await world.github.branches()).filter((name) => name !== "main" && !name.startsWith("auto/run-"));
}

export const redTest = { "test/red.test.js": 'throw new Error("the hull is cracked");\n' };
