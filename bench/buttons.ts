import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { bash } from "../demo/script/agents.ts";
import type { Interaction } from "../demo/stand-ins/discord/index.ts";
import type { ModelScript } from "../demo/stand-ins/model/index.ts";
import { assertImported, postBacklog, postReports, repliedTo, waitFor, withStage } from "./community.ts";
import { type Figures, median, percentile } from "./figures.ts";

const workers = 4;
const [backlog, reports] = [3900, 100];
const clickEveryMs = 100;
const limits = { taskSteps: 1000, ticketDollars: 1000, runDollars: 1000, dayDollars: 1000 };

/** From a click on the dashboard to its acknowledgement, while 4,000 threads come in and four workers run tests. */
export function buttons(): Promise<Figures> {
  const turnsTaken = new Map<string, number>();
  const diagnose: ModelScript = async ({ text, turn }) => {
    turnsTaken.set(text, turn);
    await sleep(2000);
    return bash("node --test | tail");
  };
  return withStage({ store: "embedded", settings: { workers, limits }, roles: { diagnose } }, async (stage) => {
    const { discord, team } = stage;
    await stage.start();
    const first = postReports(stage, workers);
    await waitFor(stage, "the workers' tickets", () => first.every((post) => repliedTo(stage, post)));
    await discord.command(team[0], "bugbot run").reply;
    await waitFor(stage, "four busy workers", () => turnsTaken.size === workers);
    const dashboard = await stage.card(/Today: \$/);

    const requestsBefore = discord.requests.length;
    discord.dropSession({ resumable: false });
    postBacklog(stage, backlog, 100);
    const posts = postReports(stage, reports, workers);
    const importing = (): boolean =>
      discord.requests.slice(requestsBefore).some(({ path }) => path.includes("/threads/"));
    await waitFor(stage, "the import to begin", importing);
    const turnsBefore = new Map(turnsTaken);
    const clicks: Interaction[] = [];
    const clicking = setInterval(() => clicks.push(discord.click(team[0], dashboard, "More")), clickEveryMs);
    await waitFor(stage, "the import to end", () => posts.every((post) => repliedTo(stage, post))).finally(() =>
      clearInterval(clicking),
    );
    const times = await Promise.all(clicks.map((click) => click.acknowledged));

    const stillBusy = [...turnsTaken].filter(([task, turn]) => turn > (turnsBefore.get(task) ?? Infinity) + 1);
    assert.ok(turnsTaken.size === workers && stillBusy.length === workers, "The same four workers did not stay busy.");
    assert.ok(times.length >= 100, `${times.length} clicks are too few for a 99th percentile.`);
    await assertImported(stage, workers + backlog + reports);
    return { buttonAckP99Ms: percentile(times, 0.99), buttonAckMedianMs: median(times), buttonClicks: times.length };
  });
}
