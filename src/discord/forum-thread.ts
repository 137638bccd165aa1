import { type APIMessage, type APIUser, Routes } from "discord.js";
import { and, eq } from "drizzle-orm";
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

/** Part of the thread cannot be stored yet, such as a first message that has not arrived. */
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
  const byABot = opening !== undefined && !writtenByAPerson(opening);
  const backlog = byABot || (known?.backlog ?? createdAt(id) < began);
  const row = { id, forum, ownerId: channel.ownerId, createdAt: createdAt(id), backlog };
  await db.insert(threads).values(row).onConflictDoUpdate({ target: threads.id, set: { backlog } });
  if (byABot) return markRead(studio, channel);

  const present = new Set(written.map((message) => message.id));
  const deleted = stored.filter((post) => post.id !== id && BigInt(post.id) >= history.from && !present.has(post.id));
  await dropPosts(
    studio,
    id,
    deleted.map((post) => post.id),
  );
  if (!backlog && !opening && (history.from === 0n || !revisions.has(id)))
    await storeTitle(studio, server, channel, revisions.get(id));

  // In the backlog only new messages count. The first carries the thread's opening, at its own author's cost, so that
  // bumping old threads cannot spend other players' allowances or have the bot write to people who are long gone.
  const current = backlog ? written.filter((message) => createdAt(message.id) >= began) : written;
  const quotable = backlog && opening && !(await forgotten(studio, channel.ownerId, id));
  const background = backlog
    ? `[This old thread began:] ${channel.name}\n${quotable ? opening.content : ""}\n[Now:]`
    : channel.name;
  let waiting = false;
  for (const message of current) {
    const heading = message === (backlog ? current[0] : opening) ? background : "";
    if (!(await storeMessage(studio, server, message, heading, revisions.get(message.id)))) waiting = true;
  }
  if (waiting) throw new NotYet();
  await markRead(studio, channel);
}

async function markRead({ db }: Studio, { id, hint }: Channel): Promise<void> {
  await db.update(threads).set({ hint }).where(eq(threads.id, id));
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

/** False if it has to stay on Discord for now. */
async function storeMessage(
  studio: Studio,
  server: Server,
  message: APIMessage,
  heading: string,
  stored: string | undefined,
): Promise<boolean> {
  const forwards = (message.message_snapshots ?? []).map((snapshot) => snapshot.message);
  const files = [message, ...forwards].flatMap((part) => part.attachments ?? []);
  const parts = [
    heading,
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
  if (revision === stored || (parts.length === 0 && files.length === 0)) return true;
  if (await forgotten(studio, message.author.id, message.id)) return true;
  if (files.length > 0 && !stored && (await isFlooding(studio, message.author.id))) return false;

  const { text, images, unread } = await readAttachments(files, server.settings.attachmentHosts);
  const repliedTo = message.referenced_message?.author;
  await storePost(studio.db, {
    id: message.id,
    threadId: message.channel_id,
    authorId: message.author.id,
    handle: message.author.username,
    text: [...parts, text].filter(Boolean).join("\n\n") || "(only an attachment)",
    images,
    unread,
    revision,
    repliesTo: repliedTo && repliedTo.id !== server.selfId ? repliedTo.id : null,
    postedAt: createdAt(message.id),
  });
  return true;
}

/** An author who is over their rate cannot fill the database with attachments that nobody reads yet. */
async function isFlooding({ db, settings }: Studio, authorId: string): Promise<boolean> {
  const waiting = await db.$count(posts, and(eq(posts.authorId, authorId), eq(posts.stage, "unscreened")));
  return waiting >= settings.limits.authorPostsPerHour;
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
