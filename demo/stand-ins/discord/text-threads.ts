import type { Guild } from "./guild.ts";
import { addMessage, announce } from "./messages.ts";
import { Refusal } from "./refusal.ts";
import { addThread } from "./threads.ts";
import { type Channel, ChannelType, type Message, MessageFlag, MessageType, type Thread, type User } from "./types.ts";

/** Opens a thread in a text channel, with the system messages that Discord adds. */
export function openThread(
  guild: Guild,
  parent: Channel,
  owner: User,
  details: Parameters<typeof addThread>[3],
  from?: Message,
): Thread {
  if (parent.type !== ChannelType.text) throw new Refusal("wrongChannelType");
  if (from && from.flags & MessageFlag.hasThread) throw new Refusal("threadExists");
  const thread = addThread(guild, parent, owner, from ? { ...details, id: from.id } : details);
  if (from) {
    from.flags |= MessageFlag.hasThread;
    announce(guild, "MESSAGE_UPDATE", from);
    addMessage(guild, thread, owner, {}, { type: MessageType.stub, replyTo: from });
  } else if (thread.type === ChannelType.publicThread) {
    const notice = { id: thread.id, type: MessageType.threadCreated, flags: MessageFlag.hasThread };
    addMessage(guild, parent, owner, { content: thread.name, allowed_mentions: {} }, notice);
  }
  return thread;
}

export function noteRename(guild: Guild, thread: Thread, by: User): void {
  addMessage(guild, thread, by, { content: thread.name, allowed_mentions: {} }, { type: MessageType.rename });
}
