import { type APIMessage, DiscordAPIError, MessageFlags, type REST, Routes } from "discord.js";
import { digest } from "../platform/digest.ts";
import type { Row } from "./components.ts";
import { type Channel, idAt, readHistory } from "./read.ts";

/** The only code that writes messages. Only the outbox and the private channel may import it (rule 20). */

export interface Message {
  content: string;
  components?: Row[];
  files?: { name: string; text: string }[];
  /** Nobody else is pinged, whatever the text holds. */
  ping?: string[];
}

function bodyOf({ content, components, ping }: Message): object {
  // Edits do not remember allowed_mentions or flags, so both go with every write.
  return {
    content,
    components,
    allowed_mentions: { parse: [], users: ping ?? [] },
    flags: MessageFlags.SuppressEmbeds,
  };
}

/** The same `once` within Discord's nonce window gives the first message again. Returns the message's id. */
export async function post(rest: REST, channelId: string, once: string, message: Message): Promise<string> {
  const body = { ...bodyOf(message), nonce: digest(once), enforce_nonce: true };
  const files = message.files?.map(({ name, text }) => ({ name, data: Buffer.from(text) }));
  return ((await rest.post(Routes.channelMessages(channelId), { body, files })) as APIMessage).id;
}

export async function edit(rest: REST, channelId: string, messageId: string, message: Message): Promise<void> {
  await rest.patch(Routes.channelMessage(channelId, messageId), { body: bodyOf(message) });
}

export async function remove(rest: REST, channelId: string, messageId: string): Promise<void> {
  await rest.delete(Routes.channelMessage(channelId, messageId));
}

/** AutoMod or the harmful-link filter: Discord will never take these words. */
export function wasFiltered(error: unknown): error is DiscordAPIError {
  return error instanceof DiscordAPIError && [200000, 240000].includes(Number(error.code));
}

/** Discord may strip characters, so a message is recognised by its letters and digits alone. */
export function gistOf(content: string): string {
  return digest(content.replace(/[^\p{L}\p{N}]/gu, ""));
}

const clockSkewMs = 600_000;

/** Looks for a message whose sending was cut short. History carries no nonces, and their window is only minutes. */
export async function findSent(
  rest: REST,
  channelId: string,
  lost: { gist: string; since: Date; author: string; taken: (string | null)[] },
): Promise<string | undefined> {
  const from = idAt(new Date(lost.since.getTime() - clockSkewMs));
  const { messages } = await readHistory(rest, channelId, from);
  const ours = messages.filter(
    ({ id, author }) => author.id === lost.author && BigInt(id) >= from && !lost.taken.includes(id),
  );
  return ours.find(({ content }) => gistOf(content) === lost.gist)?.id;
}

/** An archived thread refuses edits, so it is opened for the work and put back as it was. */
export async function whileUnarchived(rest: REST, thread: Channel, work: () => Promise<unknown>): Promise<void> {
  if (thread.archived) await rest.patch(Routes.channel(thread.id), { body: { archived: false } });
  try {
    await work();
  } finally {
    if (thread.archived) await rest.patch(Routes.channel(thread.id), { body: { archived: true } });
  }
}
