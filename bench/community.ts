import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { newPosts, scriptedModel } from "../demo/script/model.ts";
import { Stage, type StageOptions } from "../demo/stage.ts";
import type { Post } from "../demo/stand-ins/discord/index.ts";
import type { ModelScript } from "../demo/stand-ins/model/index.ts";
import type { Role } from "../src/config/settings.ts";
import { startPostgres } from "../test/support/postgres-server.ts";
import { inScratch } from "./project.ts";

export type StoreKind = "embedded" | "postgres";

interface Options extends Pick<StageOptions, "seed" | "settings"> {
  store: StoreKind;
  roles?: Partial<Record<Role, ModelScript>>;
}

export const caughtUp = "caught up with Discord and GitHub";
const dayMs = 86_400_000;
const patienceMs = 600_000;

/** Makes a ticket of each post that `postReports` wrote, and leaves the rest to the demo's script. */
const triage: ModelScript = (request) => {
  const summary = /Gauge \d+ is stuck/.exec(newPosts(request))?.[0];
  if (!summary) return scriptedModel(request);
  const item = { kind: "bug", ticket: null, summary, impact: "It misleads.", area: "gauges", severity: "P2" };
  return { json: { items: [{ ...item, sensitive: false }], question: null } };
};

/** The stand-ins, ready for the bot to start. Afterwards it fails if the bot logged trouble or sent a bad request. */
export function withStage<T>({ store, roles, seed, settings }: Options, use: (stage: Stage) => Promise<T>): Promise<T> {
  return inScratch(async (dir) => {
    const server = store === "postgres" ? await startPostgres() : undefined;
    const env = { DATABASE_URL: server?.url };
    const stage = await Stage.open({ dir, seed, env, settings: { housekeeping: "1m", ...settings } });
    const { discord, github, model } = stage;
    const scripts: Options["roles"] = { triage, ...roles };
    model.script = (request) => (scripts[request.role] ?? scriptedModel)(request);
    try {
      const result = await use(stage);
      // The checks at start only advise on how the stand-ins are set up.
      const trouble = stage.bot?.lines.filter((line) => /"level":"(warn|error)"(?!.*"check":)/.test(line)) ?? [];
      assert.deepEqual([...trouble, ...discord.rejected, ...github.rejected, ...model.rejected], []);
      return result;
    } finally {
      await stage.close({ keepFiles: true });
      await server?.close();
    }
  });
}

/** Last year's threads, spread over the three forums. All are archived but the newest `active`. */
export function postBacklog({ discord, player }: Stage, count: number, active: number): void {
  const forums = Object.values(discord.ids.forums);
  for (let n = 0; n < count; n++) {
    const at = new Date(Date.now() - 365 * dayMs + n * 60_000);
    const thread = discord.post(player, forums[n % forums.length] ?? "", `Old post ${n}`, "From last year.", { at });
    if (n < count - active) discord.archive(thread, { at: new Date(at.getTime() + dayMs) });
  }
}

/** Different bugs, each from a different player. */
export function postReports({ discord }: Stage, count: number, first: number = 0): Post[] {
  return Array.from({ length: count }, (_, index) => {
    const n = first + index;
    const player = discord.addUser(`sample_pilot_${n}`);
    return discord.post(player, discord.ids.forums.bugs, `Gauge ${n} is stuck`, "It shows 1, and it should show 2.");
  });
}

export function repliedTo({ discord }: Stage, post: Post): boolean {
  return post.messages.some(({ author }) => author === discord.guild.bot);
}

/** Polls, because looking after every change would take the CPU that the bot is being timed on. */
export async function waitFor(stage: Stage, what: string, done: () => boolean): Promise<void> {
  const giveUpAt = Date.now() + patienceMs;
  while (!done()) {
    assert.ok(Date.now() < giveUpAt, `Gave up waiting for ${what}:\n${stage.bot?.lines.slice(-10).join("\n")}`);
    await sleep(50);
  }
}

/** Waits until the bot has sent Discord nothing for two seconds. */
export async function quiet({ discord }: Stage): Promise<void> {
  for (let seen = -1; seen !== discord.requests.length; await sleep(2000)) seen = discord.requests.length;
}

/** Through the dashboard's last word on the forums. */
export async function assertImported(stage: Stage, threads: number): Promise<void> {
  const { text } = await stage.discord.click(stage.team[0], await stage.card(/Today: \$/), "More").reply;
  const counts = /Bug posts: (\d+)\. Feature posts: (\d+)\. Questions: (\d+)/.exec(text)?.slice(1) ?? [];
  assert.equal(
    counts.reduce((sum, count) => sum + Number(count), 0),
    threads,
    `The bot did not import every thread: ${text}`,
  );
}
