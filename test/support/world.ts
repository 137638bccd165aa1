import { join } from "node:path";
import { expect, inject, onTestFailed, onTestFinished, vi } from "vitest";
import { scriptedModel } from "../../demo/script/model.ts";
import type { Written } from "../../demo/script/reports.ts";
import { Stage, type StageOptions } from "../../demo/stage.ts";
import type { ModelRequest, ModelScript } from "../../demo/stand-ins/model/index.ts";
import { heard } from "../../demo/stories/story.ts";
import type { Role } from "../../src/config/settings.ts";
import { embeddedDataDir, postgresUrl, scratchDir } from "./stores.ts";

interface Options extends Omit<StageOptions, "dir"> {
  /** PostgreSQL unless given, because it starts faster. */
  store?: "embedded" | "postgres";
  /** False leaves starting the bot to the test. */
  start?: boolean;
}

/** The sample game's tests in one process, where `node --test` would start one for each file. */
const gameTests = `node -e 'for (const file of fs.readdirSync("test")) import("./test/" + file)'`;

/** The real bot, in its own process, on the stand-ins. It ends with the test, which fails if a service refused a request as malformed. */
export async function openWorld({ store = "postgres", start = true, ...options }: Options = {}) {
  const stage = await Stage.open({
    ...options,
    dir: await scratchDir(),
    settings: {
      housekeeping: "5s",
      ...(!options.seed && { project: { test: gameTests } }),
      ...(store === "embedded" && { dataDir: await embeddedDataDir() }),
      ...options.settings,
    },
    env: {
      // From Node 22 on, the many starts share their compiled libraries.
      NODE_COMPILE_CACHE: join(inject("scratch"), "compiled"),
      ...(store === "postgres" && { DATABASE_URL: await postgresUrl() }),
      ...options.env,
    },
  });
  const { discord, github, model } = stage;
  /** Set a role here to replace the demo's script for it. */
  const roles: Partial<Record<Role, ModelScript>> = {};
  model.script = (request) => (roles[request.role] ?? scriptedModel)(request);

  onTestFailed(() => {
    const said = discord
      .botMessages()
      .map(({ channelId, text }) => `[${discord.guild.channels.get(channelId)?.name}] ${text}`);
    const logged =
      stage.bot?.lines
        .filter((line) => !line.includes('"info"'))
        .slice(-8)
        .map((line) => line.slice(0, 900)) ?? [];
    console.error([...said.slice(-25), ...logged, ...model.rejected].join("\n"));
  });
  onTestFinished(async () => {
    await stage.bot?.stop("SIGKILL");
    await stage.close({ keepFiles: true });
    expect([...discord.rejected, ...github.rejected, ...model.rejected]).toEqual([]);
  });
  if (start) await stage.start();

  return Object.assign(stage, {
    roles,
    forums: discord.ids.forums,
    /** A player posts, and the bot acknowledges it. */
    report: (written: Written, forum: "bugs" | "features" | "questions" = "bugs", player = stage.player) =>
      heard(stage, forum, written, player),
    /** Types a command as the first team member, and gives the private answer. */
    command: (name: string, values = {}, user = stage.team[0]) => discord.command(user, `bugbot ${name}`, values).reply,
    /** What players can read from the bot in a thread. */
    said: (thread: { id: string }) =>
      discord
        .botMessages(thread)
        .filter(({ deleted }) => !deleted)
        .map(({ text }) => text),
    calls: (role: Role) => model.requests.filter((request) => request.role === role && request.turn === 0),
    /** For what shows somewhere other than Discord. */
    eventually: <T>(find: () => T | Promise<T>) => vi.waitUntil(find, { timeout: 90_000, interval: 50 }),
    /** Holds the next calls of a role until they are let go, so that a test can act while the model is "thinking". */
    stall(role: Role, which: (request: ModelRequest) => boolean = () => true) {
      const script = roles[role] ?? scriptedModel;
      let arrive!: () => void;
      let release!: () => void;
      const reached = new Promise<void>((resolve) => (arrive = resolve));
      const released = new Promise<void>((resolve) => (release = resolve));
      roles[role] = async (request) => {
        if (which(request)) {
          arrive();
          await released;
        }
        return script(request);
      };
      return { reached, release };
    },
    async restart(signal: NodeJS.Signals = "SIGKILL") {
      await stage.bot?.stop(signal);
      await stage.start();
    },
  });
}

export type World = Awaited<ReturnType<typeof openWorld>>;
