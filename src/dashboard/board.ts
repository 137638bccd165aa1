import { ButtonStyle } from "discord.js";
import { button, discordLimits, rows } from "../discord/components.ts";
import { literal } from "../discord/escape.ts";
import { count, dollars, oneLine } from "../platform/text.ts";
import type { Message } from "../team/private-channel.ts";
import type { Ticket } from "../tickets/facts.ts";
import { byValue } from "../tickets/plan.ts";
import { statusOf } from "../tickets/status.ts";
import type { Figures } from "./figures.ts";
import { buttonFor, headline, type Light, lightOf, plain, type Scene, standing } from "./lines.ts";

const lights: Light[] = ["🔴", "🟡", "🟢"];
const nothing: Record<Light, string> = {
  "🔴": "Nothing to decide.",
  "🟡": "Nothing in progress.",
  "🟢": "Nothing finished this week.",
};
/** Each light's share of the dashboard, so that a flood of one cannot push the others off it. */
const share: Record<Light, { lines: number; characters: number }> = {
  "🔴": { lines: 6, characters: 700 },
  "🟡": { lines: 5, characters: 500 },
  "🟢": { lines: 3, characters: 250 },
};
const weekMs = 7 * 86_400_000;
const perPage = 7;

/** What the dashboard covers, by light. PRs that wait for review lead the yellow ones. */
function sorted(tickets: Ticket[]): Record<Light, Ticket[]> {
  const movedAt = (ticket: Ticket): number => ticket.facts.at(-1)?.at.getTime() ?? 0;
  const lit = (light: Light): Ticket[] =>
    tickets.filter((ticket) => statusOf(ticket).name !== "duplicate" && lightOf(statusOf(ticket)) === light);
  const waits = (ticket: Ticket): number => (statusOf(ticket).name === "in-review" ? 0 : 1);
  return {
    "🔴": byValue(lit("🔴")),
    "🟡": byValue(lit("🟡")).sort((a, b) => waits(a) - waits(b)),
    "🟢": lit("🟢")
      .filter((ticket) => movedAt(ticket) > Date.now() - weekMs)
      .sort((a, b) => movedAt(b) - movedAt(a)),
  };
}

function lineFor(ticket: Ticket, scene: Scene, told: Figures["told"]): string {
  const heard = statusOf(ticket).name === "shipped" ? (told.get(ticket.id) ?? 0) : 0;
  return `${lightOf(statusOf(ticket))} ${headline(ticket)} ${standing(ticket, scene)}${heard > 0 ? ` ${count(heard, "player")} told.` : ""}`;
}

/** Rules 25 and 26: status first, one line an item, and within Discord's limits however many tickets there are. */
export function dashboard(tickets: Ticket[], scene: Scene, figures: Figures): Message {
  const groups = sorted(tickets);
  const ready = groups["🟡"].filter((ticket) => statusOf(ticket).name === "in-review").length;
  const alerts = alertsOf(scene, figures);
  const needs = groups["🔴"].length + alerts.length;
  const top = [
    needs === 0 ? "Nothing needs you." : `${count(needs, "thing needs", "things need")} you.`,
    ready > 0 && `${count(ready, "fix is", "fixes are")} ready to review.`,
  ];
  const lines = [`**${top.filter(Boolean).join(" ")}**`, ...conditions(scene, figures)];
  const shown: Ticket[] = [];
  for (const light of lights) {
    const first = light === "🔴" ? alerts : [];
    let room = share[light].characters - first.join("\n").length;
    lines.push(...first);
    const fitting = groups[light].slice(0, share[light].lines).filter((ticket) => {
      room -= lineFor(ticket, scene, figures.told).length + 1;
      return room >= 0;
    });
    lines.push(...fitting.map((ticket) => lineFor(ticket, scene, figures.told)));
    shown.push(...fitting);
    const more = groups[light].length - fitting.length;
    if (more > 0) lines.push(`${light} …and ${more} more.`);
    else if (fitting.length === 0 && first.length === 0) lines.push(`${light} ${nothing[light]}`);
  }
  const gaps = [...new Set(figures.gaps.map(({ topic }) => literal(oneLine(topic, 24))))].slice(0, 3);
  const unanswered = figures.needAPerson > 0 ? `, ${count(figures.needAPerson, "needs", "need")} a person` : "";
  lines.push(
    `📚 ${figures.answered} answered${unanswered}.${gaps.length > 0 ? ` No source for: ${gaps.join("; ")}.` : ""}`,
    `Today: ${dollars(figures.spentToday)} of ${dollars(figures.dayBudget)}`,
  );
  const controls = [
    button("Run", ["do", "run"], ButtonStyle.Success),
    figures.pausedBy ? button("Resume", ["do", "resume"]) : button("Pause", ["do", "pause"]),
    button("More", ["more", 0]),
  ];
  return {
    content: lines.join("\n"),
    components: rows(
      shown.flatMap((ticket) => buttonFor(ticket) ?? []),
      controls,
    ),
  };
}

/** What needs a person and is no ticket. */
function alertsOf({ running }: Scene, { quarantined, halted, outOfMoney }: Figures): string[] {
  const alerts = [
    halted !== undefined && !running && `The last run halted. ${plain(halted, 90)}`,
    outOfMoney && "Today's budget is used up. Posts wait until midnight UTC.",
    quarantined > 0 && `${count(quarantined, "post is", "posts are")} in quarantine. Release or dismiss.`,
  ];
  return alerts.flatMap((alert) => (alert ? `🔴 ${alert}` : []));
}

function conditions({ running }: Scene, { pausedBy, modelDown, waiting }: Figures): string[] {
  const notes = [
    pausedBy && `Paused by ${literal(pausedBy)}.`,
    modelDown && "The model is not answering.",
    running && !pausedBy && `${running === "run" ? "A run" : "Autopilot"} is under way.`,
    waiting > 0 && `${count(waiting, "post waits", "posts wait")} to be read.`,
  ].filter(Boolean);
  return notes.length > 0 ? [`-# ${notes.join(" ")}`] : [];
}

/** The whole list, a page at a time, under the tally of all sources. */
export function page(tickets: Ticket[], scene: Scene, figures: Figures, tally: string, number: number): Message {
  const groups = sorted(tickets);
  const all = lights.flatMap((light) => groups[light]);
  const pages = Math.max(1, Math.ceil(all.length / perPage));
  const at = Math.min(number, pages - 1);
  const shown = all.slice(at * perPage, (at + 1) * perPage);
  const gaps =
    at === 0
      ? figures.gaps.slice(0, 3).map(({ topic, link }) => `📚 No source for: ${literal(oneLine(topic, 40))} ${link}`)
      : [];
  const lines = [
    `**Page ${at + 1} of ${pages}.** ${tally}`,
    ...shown.map((ticket) => lineFor(ticket, scene, figures.told)),
    ...gaps,
  ];
  while (lines.join("\n").length > discordLimits.content) lines.pop();
  const turning = [
    ...(at > 0 ? [button("Back", ["more", at - 1])] : []),
    ...(at < pages - 1 ? [button("Next", ["more", at + 1])] : []),
  ];
  return {
    content: lines.join("\n"),
    components: rows(
      shown.flatMap((ticket) => buttonFor(ticket) ?? []),
      turning,
    ),
  };
}
