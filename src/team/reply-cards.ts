import { ButtonStyle } from "discord.js";
import { and, eq, gt, inArray, or } from "drizzle-orm";
import { button, discordLink, rows } from "../discord/components.ts";
import { codeBlock, literal } from "../discord/escape.ts";
import type { Reply } from "../outbox/queue.ts";
import { count, oneLine } from "../platform/text.ts";
import { replies } from "../store/schema.ts";
import type { Studio } from "../studio/studio.ts";
import type { Message, PrivateChannel } from "./private-channel.ts";

const dayMs = 86_400_000;
/** Past this many in a day, one player's blocked replies are only counted on the dashboard. */
const blockedPerPlayer = 3;

/** Shows the team the replies that need them: blocked ones, those held for approval, and walk-backs. */
export async function showReplyCards({ db, settings }: Studio, channel: PrivateChannel, guild: string): Promise<void> {
  const recentlyBlocked = and(eq(replies.state, "blocked"), gt(replies.at, new Date(Date.now() - dayMs)));
  const waiting = await db
    .select()
    .from(replies)
    .where(or(eq(replies.state, "held"), recentlyBlocked))
    .orderBy(replies.id);
  const wanted = new Map<string, Message>();
  const blocked: string[] = [];
  for (const reply of waiting) {
    const link = discordLink(guild, reply.threadId);
    if (reply.state === "blocked") {
      blocked.push(reply.playerId);
      if (blocked.filter((id) => id === reply.playerId).length > blockedPerPlayer) continue;
      const finding = literal(oneLine(reply.finding ?? "", 300));
      await channel.showOnce(`blocked:${reply.id}`, {
        content: `🚫 **I blocked my own reply** in ${link}. The player has heard nothing.\n${finding}\n${codeBlock(reply.draft, 1100)}`,
      });
    } else if (reply.purpose === "walk-back") {
      wanted.set(
        `held:walk-back:${reply.basis}`,
        walkBackCard(
          waiting.filter((other) => other.purpose === "walk-back" && other.basis === reply.basis),
          reply,
          guild,
        ),
      );
    } else if (settings.replies.hold === "for-approval") {
      wanted.set(`held:reply:${reply.id}`, {
        content: `✉️ **A reply waits for approval** in ${link}\n${codeBlock(reply.draft, 1800)}`,
        components: sendOrDrop("Send", "reply", reply.id),
      });
    }
  }
  for (const [key, message] of wanted) await channel.show(key, message);

  for (const key of (await channel.keysLike("held:")).filter((shown) => !wanted.has(shown))) {
    const [, kind, id] = key.split(":");
    const out = inArray(replies.state, ["cleared", "sending", "sent"]);
    const sent = await db
      .select({ threadId: replies.threadId })
      .from(replies)
      .where(and(out, heldUnder(kind ?? "", Number(id))));
    const links = sent.slice(0, 15).map(({ threadId }) => discordLink(guild, threadId));
    await channel.show(key, {
      content: `✉️ The ${kind} ${sent.length > 0 ? `was approved: ${links.join(" ")}` : "was dropped."}`,
    });
    await channel.retire(key);
  }
}

/** The replies that one card's buttons stand for. */
export function heldUnder(kind: string, id: number): ReturnType<typeof and> {
  return kind === "reply" ? eq(replies.id, id) : and(eq(replies.purpose, "walk-back"), eq(replies.basis, id));
}

function walkBackCard(all: Reply[], first: Reply, guild: string): Message {
  const links = all.slice(0, 12).map(({ threadId }) => discordLink(guild, threadId));
  return {
    content: `↩️ **A decision was reversed after I told ${count(all.length, "thread")}.** Send this to each?\n${codeBlock(first.draft, 600)}\n${links.join(" ")}`,
    components: sendOrDrop("Send walk-back", "walk-back", first.basis ?? 0),
  };
}

function sendOrDrop(label: string, kind: string, id: number): Message["components"] {
  return rows([
    button(label, ["held-reply", kind, id, "cleared"], ButtonStyle.Primary),
    button("Drop", ["held-reply", kind, id, "dropped"]),
  ]);
}
