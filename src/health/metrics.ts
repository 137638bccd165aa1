import { Status } from "discord.js";
import { count, inArray, ne } from "drizzle-orm";
import type { Bot } from "../bot/bot.ts";
import { spent } from "../spend/meter.ts";
import { jobs, posts } from "../store/schema.ts";
import { modelIsDown, pausedBy } from "../studio/pause.ts";
import { statusOf } from "../tickets/status.ts";

export type Phase = { name: "starting" | "standby" } | { name: "running"; bot: Bot };

/** discord.js calls its client ready for good once it has been. Only the shards tell of a lost connection. */
export function onDiscord({ server }: Bot): boolean {
  return server.client.ws.shards.every(({ status }) => status === Status.Ready);
}

/** Prometheus's text format. Labels are only our own state names, never anyone's text. */
export async function metrics(phase: Phase): Promise<string> {
  return [
    gauge("bugbot_leading", "1 for the bot that leads, 0 for one that waits or starts.", phase.name === "running"),
    gauge("process_resident_memory_bytes", "Resident memory of the bot's process.", process.memoryUsage.rss()),
    gauge("process_start_time_seconds", "When the process started.", Math.round(performance.timeOrigin / 1000)),
    ...(phase.name === "running" ? await ofBot(phase.bot) : []),
  ].join("");
}

async function ofBot(bot: Bot): Promise<string[]> {
  const { studio, runs } = bot;
  const { db } = studio;
  const tickets = new Map<string, number>();
  for (const { name } of studio.ledger.all().map(statusOf)) tickets.set(name, (tickets.get(name) ?? 0) + 1);
  const [busy, waiting, usd] = await Promise.all([
    db
      .select({ label: jobs.state, value: count() })
      .from(jobs)
      .where(inArray(jobs.state, ["queued", "running"]))
      .groupBy(jobs.state),
    db.select({ label: posts.stage, value: count() }).from(posts).where(ne(posts.stage, "done")).groupBy(posts.stage),
    spent(db, { since: new Date(new Date().setUTCHours(0, 0, 0, 0)) }),
  ]);
  const byStatus = [...tickets].map(([label, value]) => ({ label, value }));
  return [
    gauge("bugbot_discord_connected", "1 while the gateway is connected.", onDiscord(bot)),
    gauge("bugbot_model_down", "1 during an outage of the model.", modelIsDown(studio)),
    gauge("bugbot_paused", "1 while the bot is paused.", pausedBy(studio) !== undefined),
    gauge("bugbot_run_active", "1 during a run.", runs.current !== undefined),
    gauge("bugbot_spent_today_dollars", "Model spend since midnight UTC.", usd),
    gauge("bugbot_day_budget_dollars", "The limit on a day's spend.", studio.settings.limits.dayDollars),
    gauges("bugbot_tickets", "Tickets by status.", "status", byStatus),
    gauges("bugbot_jobs", "Jobs that are queued or running.", "state", busy),
    gauges("bugbot_posts", "Posts that are waiting, flagged or dismissed.", "stage", waiting),
  ];
}

function heading(name: string, help: string): string {
  return `# HELP ${name} ${help}\n# TYPE ${name} gauge\n`;
}

function gauge(name: string, help: string, value: number | boolean): string {
  return `${heading(name, help)}${name} ${Number(value)}\n`;
}

function gauges(name: string, help: string, by: string, rows: { label: string; value: number }[]): string {
  return heading(name, help) + rows.map(({ label, value }) => `${name}{${by}="${label}"} ${value}\n`).join("");
}
