import { type APIMessage, type APIUser, Routes } from "discord.js";
import { eq } from "drizzle-orm";
import { readAttachments } from "../guard/attachments.ts";
import { storePost, threadOf } from "../intake/posts.ts";
import { digest } from "../platform/digest.ts";
import { dropPosts } from "../privacy/erase.ts";
import { players, posts, threads } from "../store/schema.ts";
import type { Studio } from "../studio/studio.ts";
import { isOpen, statusOf } from "../tickets/status.ts";
import { type Channel, createdAt, type History, isGone, readChannel, readHistory, writtenByAPerson } from "./read.ts";
import type { Server } from "./server.ts";
import { storeNotes } from "./team-notes.ts";

const mostPages = 10;
/** A thread can exist before its first message does, while files upload. After this long, the message is taken as deleted. */
const starterGraceMs = 120_000;

/** The thread's first message has not arrived. */
export class NotYet extends Error {}

/**
 * Makes the store agree with one forum thread: new posts, edits and deletions. It calls no model and says nothing.
 * Unless `whole`, it reads back only as far as what is already stored.
 */
export async function storeThread(studio: Studio, server: Server, id: string, whole: boolean): Promise<void> {
  const { db } = studio;
  const stored = await db.select({ id: posts.id, revision: posts.revision }).from(posts).where(eq(posts.threadId, id));
  const newest = stored.reduce((most, post) => (BigInt(post.id) > most ? BigInt(post.id) : most), 0n);
  let channel: Channel;
  let history: History;
  try {
    channel = await readChannel(server.rest, id);
    server.needHistory(channel.parentId);
    history = await readHistory(server.rest, id, whole ? 0n : newest, mostPages);
  } catch (error) {
    if (isGone(error)) return threadDeleted(studio, id);
    throw error;
  }
  const forum = server.forumOf(channel.parentId);
  if (!forum) return;

  const opening = history.messages.find((message) => message.id === id);
  const revisions = new Map(stored.map((post) => [post.id, post.revision]));
  const young = Date.now() - createdAt(id).getTime() < starterGraceMs;
  if (history.messages.length === 0 && !revisions.has(id) && young) throw new NotYet();

  // A team member's words are guidance, not a report, unless the thread is their own.
  const people = history.messages.filter(writtenByAPerson);
  const written = people.filter(({ author }) => author.id === channel.ownerId || !server.onTeam(author.id));
  await storeNotes(studio, server, channel, { ...history, messages: people.filter((message) => message !== opening) });

  const known = await threadOf(db, id);
  const began = new Date(studio.marks.get("first-start") ?? 0);
  const revived = written.some((message) => createdAt(message.id) >= began);
  const byABot = opening !== undefined && !writtenByAPerson(opening);
  const backlog = byABot || (!revived && (known?.backlog ?? createdAt(id) < began));
  const row = { id, forum, ownerId: channel.ownerId, createdAt: createdAt(id), backlog };
  await db.insert(threads).values(row).onConflictDoUpdate({ target: threads.id, set: { backlog } });

  if (!backlog) {
    const present = new Set(written.map((message) => message.id));
    const deleted = stored.filter((post) => post.id !== id && BigInt(post.id) >= history.from && !present.has(post.id));
    await dropPosts(
      studio,
      id,
      deleted.map((post) => post.id),
    );
    if (!opening && (history.from === 0n || !revisions.has(id)))
      await storeTitle(studio, server, channel, revisions.get(id));
    for (const message of written) await storeMessage(studio, server, channel, message, revisions.get(message.id));
  }
  await db.update(threads).set({ hint: channel.hint }).where(eq(threads.id, id));
}

/** With its first message gone, a thread still has a title and an owner. */
async function storeTitle(studio: Studio, server: Server, channel: Channel, stored: string | undefined): Promise<void> {
  const { id, name, ownerId } = channel;
  const revision = digest(name);
  if (stored === revision || (await forgotten(studio, ownerId, id))) return;
  const { username } = (await server.rest.get(Routes.user(ownerId))) as APIUser;
  if (stored) await dropPosts(studio, id, [id]);
  await storePost(studio.db, {
    id,
    threadId: id,
    authorId: ownerId,
    handle: username,
    text: name,
    revision,
    postedAt: createdAt(id),
  });
}

async function storeMessage(
  studio: Studio,
  server: Server,
  channel: Channel,
  message: APIMessage,
  stored: string | undefined,
): Promise<void> {
  const forwards = (message.message_snapshots ?? []).map((snapshot) => snapshot.message);
  const files = [message, ...forwards].flatMap((part) => part.attachments ?? []);
  const parts = [
    message.id === channel.id ? channel.name : "",
    message.content,
    ...forwards.flatMap(({ content, embeds }) => [
      "[Forwarded]",
      content,
      ...(embeds ?? []).flatMap((embed) => [embed.title, embed.description]),
    ]),
    message.poll &&
      `[Poll] ${[message.poll.question, ...message.poll.answers.map((answer) => answer.poll_media)].map(({ text }) => text).join(" / ")}`,
  ].filter(Boolean);
  // An attachment's URL changes each time it is read, so its id stands for it.
  const revision = digest(
    parts,
    files.map((file) => file.id),
  );
  if (revision === stored || (parts.length === 0 && files.length === 0)) return;
  if (await forgotten(studio, message.author.id, message.id)) return;

  const { text, images, unread } = await readAttachments(files, server.settings.attachmentHosts);
  const repliedTo = message.referenced_message?.author;
  await storePost(studio.db, {
    id: message.id,
    threadId: channel.id,
    authorId: message.author.id,
    handle: message.author.username,
    text: [...parts, text].filter(Boolean).join("\n\n") || "(only an attachment)",
    images,
    unread,
    revision,
    repliesTo: repliedTo && repliedTo.id !== server.selfId ? repliedTo.id : null,
    postedAt: createdAt(message.id),
  });
}

async function forgotten({ db }: Studio, playerId: string, messageId: string): Promise<boolean> {
  const [player] = await db.select().from(players).where(eq(players.id, playerId));
  return Boolean(player?.forgottenAt && createdAt(messageId) <= player.forgottenAt);
}

export async function threadDeleted(studio: Studio, id: string): Promise<void> {
  const { db, ledger } = studio;
  await db.update(threads).set({ deleted: true }).where(eq(threads.id, id));
  const gone = await db.select({ id: posts.id }).from(posts).where(eq(posts.threadId, id));
  await dropPosts(
    studio,
    id,
    gone.map((post) => post.id),
  );
  for (const ticket of ledger.inThread(id)) {
    if (isOpen(ticket) || statusOf(ticket).name === "duplicate") {
      await ledger.record(ticket, "thread-deleted", { type: "closed", reason: "Its thread was deleted.", by: null });
    }
  }
}
