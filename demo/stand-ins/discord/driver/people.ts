import { attach } from "../attachments.ts";
import type { Guild } from "../guild.ts";
import type { Ids } from "../layout.ts";
import { addMessage, announce, editMessage, removeMessage } from "../messages.ts";
import { can, visibleChannel } from "../permissions.ts";
import { parse, Refusal } from "../refusal.ts";
import { filled, upTo } from "../schemas/values.ts";
import { snowflake } from "../snowflake.ts";
import { noteRename, openThread } from "../text-threads.ts";
import { addThread, changeThread, removeThread } from "../threads.ts";
import {
  type Channel,
  ChannelType,
  isThread,
  type Message,
  MessageFlag,
  type Ref,
  type Thread,
  type Upload,
  type User,
} from "../types.ts";

const title = filled(100);
const nitroText = upTo(4000);

export interface Saying {
  /** Back-dates it. */
  at?: Date;
  files?: Upload[];
  replyTo?: Message;
  forward?: { content: string; files?: Upload[] };
}

export interface Post extends Thread {
  /** The first message. Reading it throws while it is delayed, and once it is deleted. */
  readonly starter: Message;
  /** Delivers a starter that was delayed. */
  sendStarter(): Message;
}

export interface People {
  addUser(username: string, o?: { team?: boolean; bot?: boolean; globalName?: string; nick?: string }): User;
  leave(user: User): void;
  /** Discord has no empty post: for a title-only report, give a body such as "." or delete the starter. */
  post(
    user: User,
    forum: Ref,
    title: string,
    body: string,
    o?: Saying & { starterDelayed?: boolean; tags?: string[] },
  ): Post;
  say(user: User, channel: Ref, text: string, o?: Saying): Message;
  startThread(user: User, channel: Ref, name: string, o?: { at?: Date; from?: Message; private?: boolean }): Thread;
  edit(message: Message, text: string): void;
  /** An update that is no edit, as when a link preview arrives. */
  unfurl(message: Message): void;
  delete(message: Message): void;
  rename(thread: Ref, name: string): void;
  archive(thread: Ref, o?: { at?: Date }): void;
  unarchive(thread: Ref): void;
  lock(thread: Ref): void;
  deleteThread(thread: Ref): void;
}

/** What people do in Discord's client, apart from using the bot's controls. */
export function people(guild: Guild, ids: Ids): People {
  function write(user: User, channel: Channel, id: string, text: string, o: Saying): Message {
    const forward = o.forward && {
      content: o.forward.content,
      attachments: attach(guild, channel.id, o.forward.files ?? []),
    };
    const details = { id, replyTo: o.replyTo, forward, flags: forward ? MessageFlag.forward : 0 };
    return addMessage(guild, channel, user, { content: parse(nitroText, text), files: o.files }, details);
  }

  return {
    addUser(username, { team, ...details } = {}) {
      return guild.addUser(username, { ...details, roles: [ids.roles.player, ...(team ? [ids.roles.team] : [])] });
    },
    leave(user) {
      user.inGuild = false;
    },
    post(user, forumRef, name, body, o = {}) {
      const forum = visibleChannel(guild, forumRef, user);
      if (forum.type !== ChannelType.forum) throw new Refusal("wrongChannelType");
      if (!parse(nitroText, body).trim() && !o.files?.length && !o.forward) throw new Refusal("emptyMessage");
      const appliedTags = forum.availableTags.filter((tag) => o.tags?.includes(tag.name)).map(({ id }) => id);
      const thread = addThread(guild, forum, user, { id: snowflake(o.at), name: parse(title, name), appliedTags });
      const post = Object.defineProperties(thread, {
        starter: { get: () => guild.message(thread, thread.id) },
        sendStarter: { value: () => write(user, thread, thread.id, body, o) },
      }) as Post;
      if (!o.starterDelayed) post.sendStarter();
      return post;
    },
    say(user, channelRef, text, o = {}) {
      const channel = visibleChannel(guild, channelRef, user);
      if (channel.type === ChannelType.forum) throw new Refusal("notText");
      if (isThread(channel) && channel.locked && !can(guild, user, "ManageThreads", channel))
        throw new Refusal("locked");
      return write(user, channel, snowflake(o.at), text, o);
    },
    startThread(user, channel, name, o = {}) {
      const type = o.private ? ChannelType.privateThread : ChannelType.publicThread;
      const details = { id: snowflake(o.at), name: parse(title, name), type };
      return openThread(guild, visibleChannel(guild, channel, user), user, details, o.from);
    },
    edit: (message, text) => editMessage(guild, message, { content: parse(nitroText, text) }),
    unfurl: (message) => announce(guild, "MESSAGE_UPDATE", message),
    delete: (message) => removeMessage(guild, message),
    rename(ref, name) {
      const thread = guild.thread(ref);
      changeThread(guild, thread, { name: parse(title, name), archived: false });
      noteRename(guild, thread, guild.users.get(thread.ownerId) ?? guild.owner);
    },
    archive: (thread, o = {}) => changeThread(guild, guild.thread(thread), { archived: true }, o.at),
    unarchive: (thread) => changeThread(guild, guild.thread(thread), { archived: false }),
    lock: (thread) => changeThread(guild, guild.thread(thread), { locked: true }),
    deleteThread: (thread) => removeThread(guild, guild.thread(thread)),
  };
}
