import { deliver } from "../delivery/deliver.ts";
import { followPulls } from "../delivery/follow-up.ts";
import { followReleases } from "../delivery/releases.ts";
import { refreshKnowledge } from "../intake/questions.ts";
import { takeInWaiting } from "../intake/waiting.ts";
import { storedMeter } from "../spend/meter.ts";
import { pausedBy } from "../studio/pause.ts";
import type { Ticket } from "../tickets/facts.ts";
import { statusOf } from "../tickets/status.ts";
import type { Bot } from "./bot.ts";

/** Does whatever events left undone. Run twice, it says nothing new. */
export async function catchUp(bot: Bot): Promise<void> {
  const { studio, forums, outbox, runs } = bot;
  await each(bot, {
    "read threads": () => forums.catchUp(),
    "take in posts": () => takeInWaiting(studio),
    "settle tickets": () => Promise.all(studio.ledger.unsettled().map(bot.settle)),
    "send replies": () => outbox.flushAll(),
    "resume the run": () => runs.resume(),
  });
  studio.changes.emit("flag");
  studio.changes.emit("tick");
}

/** Looks for what sends no event. */
export async function poll(bot: Bot): Promise<void> {
  const { studio } = bot;
  await each(bot, {
    "follow pull requests": () => followPulls(studio),
    "follow releases": () => followReleases(studio),
    "index the knowledge": () => refreshKnowledge(studio),
    "finish pushes": () => Promise.all(studio.ledger.all().map((ticket) => finishPush(bot, ticket))),
  });
}

/** A push that a person approved, or that was cut short, needs no run. */
export async function finishPush({ studio, runs }: Bot, ticket: Ticket): Promise<string | undefined> {
  const status = statusOf(ticket);
  if (status.name !== "to-push" || !(status.approved || status.begun) || runs.current || pausedBy(studio))
    return undefined;
  return deliver(studio, ticket, status, {
    meter: storedMeter(studio.db, studio.settings.limits, { ticketId: ticket.id }),
  });
}

async function each({ studio }: Bot, chores: Record<string, () => Promise<unknown>>): Promise<void> {
  for (const [what, chore] of Object.entries(chores)) {
    await chore().catch((error: unknown) =>
      studio.log.warn({ err: error }, `could not ${what}; trying again at the next tick`),
    );
  }
}
