import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { stringify } from "yaml";
import { statusTags } from "../src/discord/tags.ts";
import { packagePath } from "../src/platform/package-path.ts";
import { BotProcess } from "./bot-process.ts";
import { secretTerm } from "./script/game-fixes.ts";
import { scriptedModel } from "./script/model.ts";
import { type DiscordStandIn, type Message, startDiscord, type User } from "./stand-ins/discord/index.ts";
import { type GitHubStandIn, startGitHub } from "./stand-ins/github/index.ts";
import type { Listening } from "./stand-ins/http.ts";
import { type ModelStandIn, startModel } from "./stand-ins/model/index.ts";

type Yaml = Record<string, unknown>;

export interface StageOptions {
  /** Holds bugbot.yaml, and the data folder unless the settings name another. */
  dir: string;
  /** The project on the GitHub stand-in. By default, the sample game. */
  seed?: string;
  /** Laid over the stage's own settings, a section at a time. */
  settings?: Yaml;
  /** Laid over the stand-ins' keys and URLs. */
  env?: Record<string, string | undefined>;
}

/** A Discord server, a GitHub repository and a model, all on loopback, with the real bot running against them. */
export class Stage {
  readonly discord: DiscordStandIn;
  readonly github: GitHubStandIn;
  readonly model: ModelStandIn;
  /** The sample game's web client: autopilot's staging site. */
  readonly site: Listening;
  readonly options: StageOptions;
  /** Sample accounts. */
  readonly team: [User, User];
  readonly player: User;
  bot: BotProcess | undefined;

  private constructor(
    discord: DiscordStandIn,
    github: GitHubStandIn,
    model: ModelStandIn,
    site: Listening,
    options: StageOptions,
  ) {
    this.discord = discord;
    this.github = github;
    this.model = model;
    this.site = site;
    this.options = options;
    this.team = [discord.addUser("sample_dev_a", { team: true }), discord.addUser("sample_dev_b", { team: true })];
    this.player = discord.addUser("sample_player");
    for (const forum of Object.values(discord.ids.forums)) discord.addTags(forum, [...statusTags]);
  }

  static async open(options: StageOptions): Promise<Stage> {
    const github = await startGitHub({ seed: options.seed ?? packagePath("demo/game") });
    const game = await import(pathToFileURL(packagePath("demo/game/server.js")).href);
    return new Stage(await startDiscord(), github, await startModel(scriptedModel), await game.serve(0), options);
  }

  get env(): Record<string, string | undefined> {
    const { discord, github, model, options } = this;
    return {
      DISCORD_TOKEN: discord.token,
      GITHUB_TOKEN: github.token,
      ANTHROPIC_API_KEY: model.key,
      ANTHROPIC_BASE_URL: model.url,
      ...options.env,
    };
  }

  async writeSettings(): Promise<void> {
    const settings: Yaml = {
      discord: this.discord.settings,
      team: { members: this.team.map(({ id }) => id) },
      github: this.github.settings,
      project: { test: "node --test" },
      spoilers: { terms: [secretTerm] },
      ...(!this.options.seed && { autopilot: { url: this.site.url, rest: "1s" } }),
      housekeeping: "2s",
      health: { port: 0 },
    };
    for (const [key, value] of Object.entries(this.options.settings ?? {})) {
      settings[key] = value?.constructor === Object ? { ...(settings[key] as Yaml), ...value } : value;
    }
    await writeFile(join(this.options.dir, "bugbot.yaml"), stringify(settings));
  }

  /** Starts the bot, and waits until it has caught up. */
  async start(): Promise<BotProcess> {
    await this.writeSettings();
    this.bot = new BotProcess(["start"], this.options.dir, this.env);
    await this.bot.prints("bugbot is running");
    await this.bot.prints("caught up with Discord and GitHub");
    return this.bot;
  }

  /** Waits for something to show in Discord, and gives up if the bot ends first. */
  until<T>(find: () => T, timeoutMs?: number): Promise<NonNullable<Exclude<T, false>>> {
    const found = this.discord.until(find, timeoutMs);
    const died = this.bot?.exited.then(() =>
      Promise.reject(new Error(`The bot ended:\n${this.bot?.lines.slice(-15).join("\n")}`)),
    );
    return Promise.race([found, ...(died ? [died] : [])]);
  }

  /** The bot's message in a channel or thread that matches, once there is one. */
  hears(place: string | { id: string }, words: RegExp): Promise<Message> {
    return this.until(() =>
      this.discord.botMessages(place).findLast(({ text, deleted }) => !deleted && words.test(text)),
    );
  }

  /** The bot's message anywhere under the private channel that matches. */
  card(words: RegExp): Promise<Message> {
    return this.until(() => this.privateMessages().findLast(({ text, deleted }) => !deleted && words.test(text)));
  }

  privateMessages(): Message[] {
    const { botChannel } = this.discord.ids;
    return this.discord
      .botMessages()
      .filter(({ channelId }) =>
        [channelId, this.discord.guild.channels.get(channelId)?.parentId].includes(botChannel),
      );
  }

  publicMessages(): Message[] {
    const hidden = new Set(this.privateMessages());
    return this.discord.botMessages().filter((message) => !hidden.has(message));
  }

  /** Types `/bugbot run`, and returns the run's summary. */
  async run(): Promise<Message> {
    const summaries = (): Message[] => this.privateMessages().filter(({ text }) => /^\S+ \*\*Run /.test(text));
    const before = summaries().length;
    const { text } = await this.discord.command(this.team[0], "bugbot run").reply;
    if (!/run .*under way|Run started/i.test(text)) throw new Error(text);
    return this.until(() => summaries()[before]);
  }

  async vote(member: User, question: Message, option: string | RegExp): Promise<string> {
    return (await this.discord.click(member, question, option).reply).text;
  }

  async close({ keepFiles }: { keepFiles?: boolean } = {}): Promise<void> {
    await this.bot?.stop();
    await Promise.all([this.discord.close(), this.github.close(), this.model.close(), this.site.close()]);
    if (!keepFiles) await rm(this.options.dir, { recursive: true, force: true, maxRetries: 3 });
  }
}
