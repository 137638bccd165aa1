import { type APIThreadChannel, PermissionFlagsBits, type RESTGetAPIGuildChannelsResult, Routes } from "discord.js";
import { eq, inArray } from "drizzle-orm";
import { milliseconds } from "../config/duration.ts";
import { maskTokens } from "../guard/mask.ts";
import { digest } from "../platform/digest.ts";
import { storable } from "../platform/text.ts";
import { UserError } from "../platform/user-error.ts";
import { notes } from "../store/schema.ts";
import type { Studio } from "../studio/studio.ts";
import {
  archivedThreads,
  type Channel,
  channelFrom,
  createdAt,
  type History,
  idAt,
  isGone,
  readHistory,
  writtenByAPerson,
} from "./read.ts";
import type { Server } from "./server.ts";

/** Keeps what team members wrote in one channel or thread, edits and deletions included. */
export async function storeNotes(studio: Studio, server: Server, channel: Channel, history: History): Promise<void> {
  const { db } = studio;
  const stored = new Map(
    (
      await db.select({ id: notes.id, revision: notes.revision }).from(notes).where(eq(notes.channelId, channel.id))
    ).map(({ id, revision }) => [id, revision]),
  );
  const written = history.messages.filter(
    (message) =>
      writtenByAPerson(message) &&
      server.onTeam(message.author.id) &&
      message.content &&
      createdAt(message.id) > keptSince(studio),
  );
  // A player chose a forum thread's title, so it must not pass for the team's words.
  const topic = server.teamChannels.includes(channel.parentId) ? storable(channel.name) : "";
  for (const { id, author, content, edited_timestamp: edited } of written) {
    const revision = digest(topic, content);
    const note = {
      channelId: channel.id,
      topic,
      authorId: author.id,
      handle: author.username,
      text: maskTokens(storable(content)),
      revision,
      postedAt: edited ? new Date(edited) : createdAt(id),
    };
    if (stored.get(id) !== revision)
      await db
        .insert(notes)
        .values({ id, ...note })
        .onConflictDoUpdate({ target: notes.id, set: note });
    stored.delete(id);
  }
  const deleted = [...stored.keys()].filter((id) => BigInt(id) >= history.from);
  if (deleted.length > 0) await db.delete(notes).where(inArray(notes.id, deleted));
}

function keptSince({ settings }: Studio): Date {
  return new Date(Date.now() - milliseconds(settings.retention));
}

/** Reads back to what was seen last time, and always the newest page, in which edits are likeliest. */
export async function readTeamChannel(studio: Studio, server: Server, channel: Channel): Promise<void> {
  const mark = `team:${channel.id}`;
  const [seen] = studio.marks.get(mark)?.split(" ") ?? [];
  try {
    const history = await readHistory(server.rest, channel.id, seen ? BigInt(seen) : idAt(keptSince(studio)));
    await storeNotes(studio, server, channel, history);
    await studio.marks.set(mark, `${channel.lastMessageId} ${channel.hint}`);
  } catch (error) {
    if (!isGone(error)) throw error;
    await studio.db.delete(notes).where(eq(notes.channelId, channel.id));
  }
}

/** Rule 15: the team's channels and their threads, archived ones too. Throws if one cannot be read. */
export async function readTeamChannels(
  studio: Studio,
  server: Server,
  active: Channel[],
  thorough: boolean,
): Promise<void> {
  const { rest } = server;
  const listed = (await rest.get(Routes.guildChannels(server.settings.guild))) as RESTGetAPIGuildChannelsResult;
  const changed = (channel: Channel): boolean =>
    studio.marks.get(`team:${channel.id}`) !== `${channel.lastMessageId} ${channel.hint}`;
  for (const id of server.teamChannels) {
    server.needHistory(id);
    const raw = listed.find((channel) => channel.id === id);
    if (!raw)
      throw new UserError(`I cannot see <#${id}>. Give me View Channel there, or take it out of discord.teamChannels.`);
    const isForum = server.channel(id)?.isThreadOnly();
    const channel = channelFrom(raw as APIThreadChannel);
    if (!isForum && (thorough || changed(channel))) await readTeamChannel(studio, server, channel);
    for (const thread of active.filter(({ parentId }) => parentId === id)) {
      if (changed(thread)) await readTeamChannel(studio, server, thread);
    }

    const seesPrivate = !isForum && server.may(id, PermissionFlagsBits.ManageThreads);
    for (const kind of seesPrivate ? (["public", "private"] as const) : (["public"] as const)) {
      const mark = `archived:${id}:${kind}`;
      const archived = await archivedThreads(
        rest,
        Routes.channelThreads(id, kind),
        studio.marks.get(mark) ?? keptSince(studio).toISOString(),
      );
      for (const thread of archived.filter(changed)) await readTeamChannel(studio, server, thread);
      if (archived[0]) await studio.marks.set(mark, archived[0].archivedAt);
    }
  }
}
