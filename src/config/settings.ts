import { z } from "zod";
import {
  amount,
  baseUrl,
  choice,
  discordId,
  duration,
  list,
  port,
  price,
  prose,
  repository,
  schedule,
  seconds,
  text,
  timeLimit,
  toggle,
  url,
  whole,
  wholeOrZero,
} from "./values.ts";

const discord = z
  .strictObject({
    guild: discordId,
    forums: z
      .strictObject({ bugs: discordId.optional(), features: discordId.optional(), questions: discordId.optional() })
      .refine((forums) => Object.keys(forums).length > 0, "name at least one of bugs, features and questions"),
    botChannel: discordId,
    teamChannels: list(discordId).default([]),
    apiUrl: baseUrl.default("https://discord.com/api"),
    attachmentHosts: list(text).default(["cdn.discordapp.com", "media.discordapp.net"]),
  })
  .superRefine(({ forums, botChannel, teamChannels }, context): void => {
    // Rule 20: the bot's internal output must reach neither players nor the team's own channel.
    const uses = [
      ...Object.entries(forums).map(([name, id]) => ({ id, path: ["forums", name] })),
      { id: botChannel, path: ["botChannel"] },
      ...teamChannels.map((id, at) => ({ id, path: ["teamChannels", at] })),
    ];
    for (const use of uses) {
      const first = uses.find(({ id }) => id === use.id) ?? use;
      const message = `this channel is also discord.${first.path.join(".")}. Give each its own channel`;
      if (first !== use) context.addIssue({ code: "custom", path: use.path, message });
    }
  });

const team = z
  .strictObject({ members: list(discordId), quorum: whole.optional() })
  .transform(({ members, quorum }) => {
    const distinct = [...new Set(members)];
    return { members: distinct, quorum: quorum ?? Math.min(2, distinct.length) };
  })
  .refine(({ members }) => members.length > 0, "list at least one Discord user id under members")
  .refine(({ members, quorum }) => quorum <= members.length, "the quorum is larger than the team; lower it");

const github = z.strictObject({
  repo: repository,
  fork: repository.optional(),
  branch: text.optional(),
  appId: whole.optional(),
  apiUrl: baseUrl.default("https://api.github.com"),
  gitUrl: baseUrl.optional(),
  writeSpacingMs: wholeOrZero.default(1000),
});

const project = z.strictObject({
  setup: text.optional(),
  checks: prose(text).default([]),
  test: text,
  testFiles: list(text).default([
    "**/{test,tests,__tests__,spec,testdata}/**",
    "**/*.{test,spec}.*",
    "**/*_{test,spec}.*",
    "**/test_*.py",
  ]),
  testTimeoutSeconds: seconds.default(600),
  setupTimeoutSeconds: seconds.default(1200),
  junitReport: text.optional(),
  protectedPaths: list(text).default([]),
});

const sandbox = z.strictObject({
  read: list(text).default([]),
  hide: list(text).default([]),
  env: z.record(z.string(), text).default({}),
  setupHosts: list(text).default([
    "registry.npmjs.org",
    "registry.yarnpkg.com",
    "pypi.org",
    "files.pythonhosted.org",
    "proxy.golang.org",
    "sum.golang.org",
    "index.crates.io",
    "static.crates.io",
    "repo.maven.apache.org",
    "rubygems.org",
    "index.rubygems.org",
    "api.nuget.org",
  ]),
  memoryMB: whole.default(4096),
  processes: whole.default(512),
  fileMB: whole.default(2048),
});

const limits = z.strictObject({
  fixLines: whole.default(200),
  fixFiles: whole.default(5),
  featureLines: whole.default(300),
  featureFiles: whole.default(8),
  testLines: whole.default(1000),
  ticketDollars: amount.default(5),
  runDollars: amount.default(25),
  dayDollars: amount.default(50),
  authorDayDollars: amount.default(2),
  authorPostsPerHour: whole.default(20),
  openDrafts: whole.default(8),
  runTime: timeLimit.default("2h"),
  taskTime: timeLimit.default("30m"),
  taskSteps: whole.default(60),
});

const opus = "claude-opus-5-6";
const sonnet = "claude-sonnet-5-6";
const haiku = "claude-haiku-5-5";
const models = z.strictObject({
  guard: text.default(sonnet),
  triage: text.default(haiku),
  match: text.default(haiku),
  answer: text.default(sonnet),
  critic: text.default(sonnet),
  diagnose: text.default(opus),
  write: text.default(opus),
  ponytail: text.default(sonnet),
  adversary: text.default(opus),
  explore: text.default(sonnet),
});

const production = z.strictObject({
  queries: z
    .record(z.string(), z.strictObject({ about: text, sql: text, parameters: list(text).default([]) }))
    .default({}),
  timeoutSeconds: seconds.default(5),
  rows: whole.default(50),
});

const autopilot = z.strictObject({
  url,
  origins: list(url).default([]),
  browser: text.optional(),
  login: text.optional(),
  offLimitsPaths: list(text).default([]),
  offLimitsControls: list(text).default([]),
  rest: timeLimit.default("5m"),
});

export const settingsSchema = z.strictObject({
  dataDir: text.default(".bugbot"),
  discord: discord.optional(),
  team: team.optional(),
  github: github.optional(),
  project: project.optional(),
  autopilot: autopilot.optional(),
  sandbox: sandbox.prefault({}),
  limits: limits.prefault({}),
  workers: wholeOrZero.default(2),
  schedule: schedule.optional(),
  models: models.prefault({}),
  prices: z.record(z.string(), z.strictObject({ input: price, output: price, cacheRead: price })).default({}),
  houseRules: prose(text).default([]),
  promptsDir: text.optional(),
  spoilers: z
    .strictObject({
      topics: list(text).default([
        "storyline",
        "lore",
        "undiscovered things",
        "boss strategies",
        "drop rates",
        "prices",
      ]),
      terms: list(text).default([]),
    })
    .prefault({}),
  replies: z
    .strictObject({
      hold: choice(["never", "until-run", "for-approval"]).default("never"),
      linkHosts: list(text).default([]),
    })
    .prefault({}),
  knowledge: z
    .strictObject({
      files: list(text).default(["README*", "docs/**/*.{md,mdx,txt,rst}"]),
      links: z.record(z.string(), url).default({}),
    })
    .prefault({}),
  releases: z
    .strictObject({
      shipOn: choice(["release", "tag", "merge", "command"]).default("tag"),
      prereleases: toggle.default(false),
    })
    .prefault({}),
  incidents: z.strictObject({ players: whole.default(5), within: duration.default("30m") }).prefault({}),
  production: production.prefault({}),
  retention: duration.default("90d"),
  housekeeping: duration.default("1m"),
  health: z.strictObject({ host: text.default("127.0.0.1"), port: port.default(9464) }).prefault({}),
  logLevel: choice(["debug", "info", "warn", "error"]).default("info"),
});

export type Settings = z.output<typeof settingsSchema>;
export type Section = "discord" | "team" | "github" | "project" | "autopilot";
/** Settings in which the named optional sections are present. */
export type SettingsWith<S extends Section> = Settings & { [K in S]: NonNullable<Settings[K]> };
export type Role = keyof Settings["models"];
