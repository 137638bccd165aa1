import type { REST } from "discord.js";
import { and, eq, lte, sql } from "drizzle-orm";
import { literal } from "../discord/escape.ts";
import { isGone, readChannel } from "../discord/read.ts";
import { edit, remove, whileUnarchived } from "../discord/speak.ts";
import { exactly } from "../guard/pattern.ts";
import { UserError } from "../platform/user-error.ts";
import { replies } from "../store/schema.ts";
import type { Db } from "../store/store.ts";
import type { Studio } from "../studio/studio.ts";
import { findingIn } from "./clearance.ts";
import { retracted, walkBack } from "./player-words.ts";
import { queueReply, type Reply } from "./queue.ts";

/** Messages that players can see and that hold this text, in any letter case. `upTo` pins a preview's result. */
export function repliesContaining(db: Db, text: string, upTo: Date): Promise<Reply[]> {
  const holds = (form: string) => sql`strpos(lower(${replies.sentText}), lower(${form})) > 0`;
  return db
    .select()
    .from(replies)
    .where(and(eq(replies.state, "sent"), lte(replies.at, upTo), sql`(${holds(text)} or ${holds(literal(text))})`))
    .orderBy(replies.id);
}

export async function replyBehind(db: Db, messageId: string): Promise<Reply> {
  const [reply] = await db
    .select()
    .from(replies)
    .where(and(eq(replies.messageId, messageId), eq(replies.state, "sent")));
  if (!reply)
    throw new UserError("That is not a reply that I sent to a player. Pick one of my messages in a forum thread.");
  return reply;
}

/** Cuts `redact` out of a sent message, or deletes the message when there is nothing to cut by. */
export async function recall({ db }: Studio, rest: REST, reply: Reply, redact?: string): Promise<void> {
  const { threadId, messageId } = reply;
  const cut = (text: string): string =>
    text.replace(new RegExp([redact ?? "", literal(redact ?? "")].map(exactly).join("|"), "gi"), "███");
  const sentText = redact && cut(reply.sentText ?? "");
  try {
    await whileUnarchived(rest, await readChannel(rest, threadId), () =>
      sentText ? edit(rest, threadId, messageId ?? "", { content: sentText }) : remove(rest, threadId, messageId ?? ""),
    );
  } catch (error) {
    if (!isGone(error)) throw error;
  }
  await db
    .update(replies)
    .set(sentText ? { sentText, draft: cut(reply.draft) } : { state: "recalled" })
    .where(eq(replies.id, reply.id));
}

/** Rule 23: takes one reply down and says so in its thread, with the right answer if the team gave one. */
export async function retract(studio: Studio, rest: REST, reply: Reply, correction: string): Promise<void> {
  const draft = correction ? `${walkBack} ${correction}` : retracted;
  const finding = findingIn(studio, draft);
  if (finding) throw new UserError(`I did not send that. ${finding} Reword it and try again.`);
  const { threadId, playerId, ticketId } = reply;
  // First, so that the player is never told of a removal that Discord refused.
  await recall(studio, rest, reply);
  await queueReply(studio, {
    key: `retract:${reply.id}`,
    threadId,
    playerId,
    ticketId,
    draft,
    author: "team",
    purpose: "walk-back",
  });
}
