import type { Embed, Row } from "./schemas/message.ts";

export const ChannelType = { text: 0, category: 4, publicThread: 11, privateThread: 12, forum: 15 } as const;
export const MessageType = { plain: 0, rename: 4, threadCreated: 18, reply: 19, command: 20, stub: 21, menu: 23 };
export const MessageFlag = {
  suppressEmbeds: 4,
  hasThread: 32,
  ephemeral: 64,
  loading: 128,
  silent: 4096,
  forward: 16384,
};

/** A thing, or just its id. */
export type Ref = string | { id: string };

export interface User {
  id: string;
  username: string;
  globalName: string | null;
  nick: string | null;
  bot: boolean;
  roles: string[];
  inGuild: boolean;
}

export interface Role {
  id: string;
  name: string;
  permissions: bigint;
}

export interface Overwrite {
  id: string;
  /** 0 for a role, 1 for a member. */
  type: 0 | 1;
  allow: bigint;
  deny: bigint;
}

export interface Tag {
  id: string;
  name: string;
  moderated: boolean;
  emoji_name: string | null;
}

export interface Channel {
  id: string;
  type: number;
  name: string;
  parentId: string | null;
  topic: string | null;
  flags: number;
  overwrites: Overwrite[];
  availableTags: Tag[];
  lastMessageId: string | null;
  /** Oldest first, with deleted and system messages. */
  messages: Message[];
  deleted: boolean;
}

export interface Thread extends Channel {
  parentId: string;
  ownerId: string;
  appliedTags: string[];
  archived: boolean;
  locked: boolean;
  archiveMicros: number;
  autoArchiveMinutes: number;
  members: Set<string>;
  awaitingStarter: boolean;
  renamedAt: number[];
}

export interface Upload {
  name: string;
  data: string | Uint8Array;
  contentType?: string;
}

export interface Attachment {
  id: string;
  channelId: string;
  name: string;
  data: Buffer;
  contentType?: string;
}

/** What a message showed at one time. */
export interface Version {
  content: string;
  embeds: Embed[];
  components: Row[];
  attachments: Attachment[];
  /** The content and all the text of the embeds. */
  text: string;
  /** User ids, role ids and "everyone": the mentions that `allowed_mentions` and permissions let through. */
  pinged: string[];
}

/** Its own fields are those of the newest version. */
export interface Message extends Version {
  id: string;
  channelId: string;
  author: User;
  type: number;
  flags: number;
  versions: Version[];
  editedAt: Date | null;
  deleted: boolean;
  replyTo?: Message;
  forward?: { content: string; attachments: Attachment[] };
  nonce?: string | number;
  /** The interaction that it answers. An ephemeral message is seen by that user alone. */
  answers?: { id: string; type: number; user: User; name?: string };
}

export function isThread(channel: Channel): channel is Thread {
  return channel.type === ChannelType.publicThread || channel.type === ChannelType.privateThread;
}

export function isSystem(message: Message): boolean {
  return ![MessageType.plain, MessageType.reply, MessageType.command, MessageType.menu].includes(message.type);
}

export function isEphemeral(message: Message): boolean {
  return (message.flags & MessageFlag.ephemeral) !== 0;
}

export function idOf(ref: Ref): string {
  return typeof ref === "string" ? ref : ref.id;
}
