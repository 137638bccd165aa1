import { markOnGitHub } from "../delivery/follow-up.ts";
import { showTags, tagFor } from "../discord/tags.ts";
import { countDuplicate } from "../intake/triage.ts";
import { tellReporter } from "../outbox/tell-reporters.ts";
import { pausedBy } from "../studio/pause.ts";
import { showCalls } from "../team/call-cards.ts";
import { showPushApproval, soundAlarm } from "../team/ticket-cards.ts";
import { lastFactId, latest, type Ticket } from "../tickets/facts.ts";
import { onDiscord } from "../tickets/names.ts";
import { statusOf } from "../tickets/status.ts";
import type { Bot } from "./bot.ts";

/** Saves reading every duplicate's thread again for each vote on the original. */
const tagsShown = new WeakMap<Ticket, string>();

/**
 * Works out from a ticket's facts what people should see, and does what is missing. Nothing here depends on which
 * fact came last, so after a crash it is enough to run it again.
 */
export async function settle(bot: Bot, ticket: Ticket): Promise<void> {
  const { studio, server, channel, voting } = bot;
  const { ledger } = studio;
  await voting.review(ticket);
  await keepLinks(bot, ticket);
  const through = lastFactId(ticket);
  const family = [ticket, ...ledger.duplicatesOf(ticket)];

  // Trouble on one side must not keep the others in the dark.
  const outcomes = await Promise.allSettled([
    showCalls(channel, ticket, server.team),
    latest(ticket.facts, "push-held") && showPushApproval(studio, channel, ticket),
    soundAlarm(studio, ticket),
    markOnGitHub(studio, ticket),
    ...family.map((member) => showInThread(bot, member)),
  ]);
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
  if (!pausedBy(studio)) await ledger.markSettled(ticket, through);
}

async function showInThread({ studio, server, outbox }: Bot, ticket: Ticket): Promise<void> {
  const { ledger } = studio;
  if (!onDiscord(ticket.threadId)) return;
  await tellReporter(studio, ticket);
  await outbox.flush(ticket.threadId);
  if (pausedBy(studio)) return;
  const tags = ledger
    .inThread(ticket.threadId)
    .map((each) => tagFor(statusOf(ledger.original(each)), each.kind === "feature"));
  if (tagsShown.get(ticket) === tags.join()) return;
  await showTags(server, ticket.threadId, [...new Set(tags)]);
  for (const each of ledger.inThread(ticket.threadId)) tagsShown.set(each, tags.join());
}

/** A link between duplicates is a fact on each ticket, and a crash can come between the two. */
async function keepLinks({ studio }: Bot, ticket: Ticket): Promise<void> {
  const { ledger } = studio;
  await countDuplicate(studio, ticket);
  const link = latest(ticket.facts, "duplicate");
  const original = link && ledger.get(link.of);
  if (original && latest(ticket.facts, "unlinked"))
    await ledger.record(original, `removed:${ticket.id}`, { type: "removed", from: ticket.id });

  // One player deleting their thread must not end the matter for the others who reported it.
  const status = statusOf(ticket);
  if (status.name !== "closed" || status.closed.by) return;
  const [heir, ...others] = ledger.duplicatesOf(ticket).filter((each) => !latest(each.facts, "closed"));
  if (!heir) return;
  for (const other of others) await ledger.record(other, `duplicate:of-${heir.id}`, { type: "duplicate", of: heir.id });
  await ledger.record(heir, `unlinked:of-${ticket.id}`, { type: "unlinked", by: null });
}
