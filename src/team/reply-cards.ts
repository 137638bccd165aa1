import { ButtonStyle } from "discord.js";
import { and, eq, gt, inArray, or } from "drizzle-orm";
import { button, discordLink, rows } from "../discord/components.ts";
import { codeBlock, literal } from "../discord/escape.ts";
import { slot } from "../outbox/checks/names.ts";
import { holdsASecret } from "../outbox/checks.ts";
import type { Reply } from "../outbox/queue.ts";
import { count, oneLine } from "../platform/text.ts";
import { replies } from "../store/schema.ts";
import type { Studio } from "../studio/studio.ts";
import type { Message, PrivateChannel } from "./private-channel.ts";

const dayMs = 86_400_000;
/** One player cannot bury the channel. Further held replies wait their turn, and further blocked ones are only counted. */
const cardsPerPlayer = 3;

/** Shows the team the replies that need them: blocked ones, those held for approval, and walk-backs. */
export async function showReplyCards({ db, settings }: Studio, channel: PrivateChannel, guild: string): Promise<void> {
  const recentlyBlocked = and(eq(replies.state, "blocked"), gt(replies.at, new Date(Date.now() - dayMs)));
  const waiting = await db
    .select()
    .from(replies)
    .where(or(eq(replies.state, "held"), recentlyBlocked))
    .orderBy(replies.id);
  const showing = [...(await channel.keysLike("held:")), ...(await channel.keysLike("blocked:"))];
  const wanted = new Map<string, Message>();
  const counted = new Map<string, number>();
  for (const reply of waiting) {
    const { id, state, playerId, purpose, basis } = reply;
    if (state === "held" && purpose === "walk-back") {
      const all = waiting.filter((other) => other.purpose === "walk-back" && other.basis === basis);
      wanted.set(`held:walk-back:${basis}`, walkBackCard(all, reply, guild));
      continue;
    }
    if (state === "held" && settings.replies.hold === "until-run") continue;
    const nth = (counted.get(state + playerId) ?? 0) + 1;
    counted.set(state + playerId, nth);
    const key = state === "blocked" ? `blocked:${id}` : `held:reply:${id}`;
    if (nth <= cardsPerPlayer || showing.includes(key)) wanted.set(key, replyCard(reply, guild));
  }
  for (const [key, message] of wanted) await channel.show(key, message);

  const others = showing.filter((key) => !wanted.has(key));
  for (const key of others.filter((each) => each.startsWith("held:"))) {
    const [, kind = "", id] = key.split(":");
    const stoodFor = await db
      .select()
      .from(replies)
      .where(heldUnder(kind, Number(id)));
    const sent = stoodFor.filter(({ state }) => state !== "dropped");
    const links = sent.slice(0, 15).map(({ threadId }) => discordLink(guild, threadId));
    const outcome = stoodFor.some(({ state }) => state === "held")
      ? "waits for a run."
      : `was approved: ${links.join(" ")}`;
    await closeCard(channel, key, `✉️ The ${kind} ${sent.length > 0 ? outcome : "was dropped."}`);
  }
  // A blocked reply is dropped when the words that led to it are erased, and its card may quote them.
  const blockedIds = others.flatMap((key) => (key.startsWith("blocked:") ? Number(key.slice("blocked:".length)) : []));
  if (blockedIds.length === 0) return;
  const erased = and(inArray(replies.id, blockedIds), eq(replies.state, "dropped"));
  for (const { id } of await db.select({ id: replies.id }).from(replies).where(erased)) {
    await closeCard(
      channel,
      `blocked:${id}`,
      "🚫 A blocked reply was here. It has been erased with the player's words.",
    );
  }
}

async function closeCard(channel: PrivateChannel, key: string, content: string): Promise<void> {
  await channel.show(key, { content });
  await channel.retire(key);
}

function replyCard({ id, state, threadId, draft, finding }: Reply, guild: string): Message {
  const link = discordLink(guild, threadId);
  if (state === "blocked") {
    const why = literal(oneLine(finding ?? "", 300));
    const quoted = finding === holdsASecret ? "" : `\n${codeBlock(draft, 1100)}`;
    return { content: `🚫 **I blocked my own reply** in ${link}. The player has heard nothing.\n${why}${quoted}` };
  }
  // Whoever approves it must be able to read all of it.
  return {
    content: `✉️ **A reply waits for approval** in ${link}\n${codeBlock(draft, 1800)}`,
    files: draft.length > 1700 ? [{ name: "reply.txt", text: draft }] : undefined,
    components: sendOrDrop("Send", "reply", id),
  };
}

/** The replies that one card's buttons stand for. */
export function heldUnder(kind: string, id: number): ReturnType<typeof and> {
  return kind === "reply" ? eq(replies.id, id) : and(eq(replies.purpose, "walk-back"), eq(replies.basis, id));
}

function walkBackCard(all: Reply[], first: Reply, guild: string): Message {
  const links = all.slice(0, 12).map(({ threadId }) => discordLink(guild, threadId));
  return {
    content: `↩️ **A decision was reversed after I told ${count(all.length, "thread")}.** Send this to each?\n${codeBlock(first.draft.replaceAll(slot, "NAME"), 600)}\n${links.join(" ")}`,
    components: sendOrDrop("Send walk-back", "walk-back", first.basis ?? 0),
  };
}

function sendOrDrop(label: string, kind: string, id: number): Message["components"] {
  return rows([
    button(label, ["held-reply", kind, id, "cleared"], ButtonStyle.Primary),
    button("Drop", ["held-reply", kind, id, "dropped"]),
  ]);
}
