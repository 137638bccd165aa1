import { randomUUID } from "node:crypto";
import type { Interaction } from "./interaction.ts";
import { Refusal } from "./refusal.ts";
import type { Command } from "./schemas/command.ts";
import { snowflake } from "./snowflake.ts";
import {
  type Attachment,
  type Channel,
  idOf,
  isThread,
  type Message,
  type Ref,
  type Role,
  type Thread,
  type User,
} from "./types.ts";

export interface GatewayEvent {
  name: string;
  /** It reaches the bot only if the bot can see this channel. */
  channel?: Channel;
  /** Built only when a session is listening, which keeps the seeding of a large guild quick. */
  data(withContent: boolean): object;
}

/** Everything that the stand-in knows: one server and one application. */
export class Guild {
  readonly id: string = snowflake();
  readonly name = "Sample server";
  readonly token = "stand-in-discord-token";
  readonly users = new Map<string, User>();
  readonly roles = new Map<string, Role>();
  readonly channels = new Map<string, Channel>();
  readonly attachments = new Map<string, Attachment>();
  readonly ephemerals: Message[] = [];
  readonly nonces = new Map<string, Message>();
  /** By token. */
  readonly interactions = new Map<string, Interaction>();
  /** The switches of the developer portal, and the time limits. Tests may change them. */
  readonly portal = { messageContent: true, invited: true, answerMs: 3000, tokenMs: 900_000, nonceMs: 120_000 };
  readonly bot: User = this.addUser("bugbot", { bot: true });
  readonly owner: User = this.addUser("sample_owner", {});
  commands: Command[] = [];
  url = "";
  signingKey: string = randomUUID();
  onEvent: (event: GatewayEvent) => void = () => {};
  readonly #listeners = new Set<() => void>();
  #changePending = false;

  addUser(username: string, details: Partial<User>): User {
    const blank = { globalName: null, nick: null, bot: false, roles: [], inGuild: true };
    const user: User = { id: snowflake(), username, ...blank, ...details };
    this.users.set(user.id, user);
    return user;
  }

  addChannel<C extends Pick<Channel, "type" | "name"> & Partial<Channel>>(details: C): Channel & C {
    const blank: Omit<Channel, "type" | "name"> = {
      id: snowflake(),
      parentId: null,
      topic: null,
      flags: 0,
      overwrites: [],
      availableTags: [],
      lastMessageId: null,
      messages: [],
      deleted: false,
    };
    const channel = { ...blank, ...details };
    this.channels.set(channel.id, channel);
    return channel;
  }

  channel(ref: Ref): Channel {
    const channel = this.channels.get(idOf(ref));
    if (!channel || channel.deleted) throw new Refusal("unknownChannel");
    return channel;
  }

  thread(ref: Ref): Thread {
    const channel = this.channel(ref);
    if (!isThread(channel)) throw new Refusal("wrongChannelType");
    return channel;
  }

  message(channel: Channel, id: string): Message {
    const message = channel.messages.find((one) => one.id === id && !one.deleted);
    if (!message) throw new Refusal("unknownMessage");
    return message;
  }

  topChannels(): Channel[] {
    return [...this.channels.values()].filter((channel) => !isThread(channel) && !channel.deleted);
  }

  threads(): Thread[] {
    return [...this.channels.values()].filter(isThread).filter((thread) => !thread.deleted);
  }

  publish(event: GatewayEvent): void {
    this.onEvent(event);
    this.changed();
  }

  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Resolves with the first value of `find` that is not undefined, looking again after each change. */
  when<T>(find: () => T | undefined): Promise<T> {
    return new Promise((resolve, reject) => {
      const look = (): void => {
        try {
          const found = find();
          if (found === undefined) return;
          resolve(found);
        } catch (error) {
          reject(error);
        }
        stop();
      };
      const stop = this.onChange(look);
      look();
    });
  }

  /** Listeners hear once about a burst of changes, and never in the middle of one. */
  changed(): void {
    if (this.#changePending) return;
    this.#changePending = true;
    queueMicrotask(() => {
      this.#changePending = false;
      for (const listener of this.#listeners) listener();
    });
  }
}
