import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import {
  bookmarks,
  docking,
  manipulation,
  mystery,
  nearby,
  refuelling,
  shields,
  wrecks,
} from "../../demo/script/reports.ts";
import { Stage, type StageOptions } from "../../demo/stage.ts";
import { stories } from "../../demo/stories/index.ts";
import type { Epilogue } from "../../demo/stories/story.ts";
import { retell, transcriptOf } from "../../demo/transcript.ts";
import { startPage } from "../../demo/web/page.ts";
import { loadConfig } from "../config/load.ts";
import { needSecret } from "../config/secrets.ts";
import { interruption } from "../platform/interruption.ts";
import { UserError } from "../platform/user-error.ts";

interface Options {
  config?: string;
  story?: string;
  live?: boolean;
  repo?: string;
  port?: string;
  headless?: boolean;
  json?: boolean;
}

const suggestions = [
  ...[shields, wrecks, nearby, refuelling].map(({ report }) => ({ forum: "bugs" as const, ...report })),
  { forum: "features" as const, ...bookmarks.report },
  ...[docking, mystery, manipulation].map(({ title, body }) => ({ forum: "questions" as const, title, body })),
];

export default async function demo(options: Options): Promise<void> {
  const headless = options.headless || options.json;
  check(options, headless);
  const live = options.live ? liveOptions(options) : {};
  const stage = await Stage.open({ dir: await mkdtemp(join(tmpdir(), "bugbot-demo-")), ...live });
  const interrupted = once(interruption(), "abort");
  const epilogue: Epilogue = {};
  const play = async (names: string[]): Promise<void> => {
    for (const name of names) {
      console.error(`Playing the ${name} story…`);
      Object.assign(epilogue, await stories[name]?.(stage));
    }
  };
  const show = async (): Promise<void> => {
    console.error("Starting the bot on stand-ins for Discord and GitHub…");
    const bot = await stage.start();
    if (headless) {
      await play(options.story ? [options.story] : Object.keys(stories));
      return console.log(
        options.json ? JSON.stringify(await transcriptOf(stage, epilogue), null, 2) : await retell(stage, epilogue),
      );
    }
    const { discord, github, team, player } = stage;
    const page = await startPage({
      discord,
      github,
      team,
      player,
      live: Boolean(options.live),
      suggestions: options.repo ? [] : suggestions,
      port: Number(options.port ?? 0),
    });
    void interrupted.then(page.close);
    console.log(
      `The demo is at ${page.url}\n${options.live ? "It uses the real model, at your cost." : "The model is scripted."} Ctrl-C ends it.`,
    );
    await play(options.story ? [options.story] : []);
    await bot.exited;
    await page.close();
    throw new UserError(`The bot ended:\n${bot.lines.slice(-10).join("\n")}`);
  };
  try {
    await Promise.race([interrupted, show()]);
  } finally {
    await stage.close({ keepFiles: Boolean(epilogue.runDirectory) });
  }
}

function check({ story, live, repo, port }: Options, headless: boolean | undefined): void {
  if (story && !Object.hasOwn(stories, story))
    throw new UserError(`There is no story "${story}". Choose from: ${Object.keys(stories).join(", ")}.`);
  if (repo && !live) throw new UserError("--repo needs --live, because the scripted model knows only the sample game.");
  if (repo && !existsSync(join(repo, ".git")))
    throw new UserError(`${repo} is not the top of a git repository. Check --repo.`);
  if (live && (story || headless))
    throw new UserError("The stories expect the scripted model's answers. Use --live by itself, and post on the page.");
  if (port && !(/^\d+$/.test(port) && Number(port) < 65_536)) throw new UserError("--port takes a number up to 65535.");
}

/** Only the model is real. The owner's other secrets stay out of the demo. */
function liveOptions({ config, repo }: Options): Omit<StageOptions, "dir"> {
  const file = config ?? (repo && [join(repo, "bugbot.yaml")].find(existsSync));
  const { settings, secrets } = loadConfig(file || undefined, repo ? ["project"] : []);
  const env = {
    ANTHROPIC_API_KEY: needSecret(secrets, "ANTHROPIC_API_KEY"),
    ANTHROPIC_BASE_URL: secrets.ANTHROPIC_BASE_URL,
  };
  const { project, sandbox, limits, models, prices, houseRules, promptsDir, spoilers, knowledge } = settings;
  if (!repo) return { env, settings: { models, prices } };
  // The project's set-up fetches packages the way this machine does.
  const network = Object.entries(process.env).filter(([name]) =>
    /^(HOME|NODE_EXTRA_CA_CERTS|SSL_CERT_\w+|(HTTPS?|NO)_PROXY)$/i.test(name),
  );
  return {
    env: { ...Object.fromEntries(network), ...env },
    seed: resolve(repo),
    settings: { project, sandbox, limits, models, prices, houseRules, promptsDir, spoilers, knowledge },
  };
}
