import type { Guild } from "../guild.ts";
import { oldestFirst } from "../snowflake.ts";
import { type Channel, idOf, isSystem, type Message, type Ref, type Thread } from "../types.ts";

/** Lists are oldest first. Their items are live: they change as the guild does. */
export interface Readers {
  channel(channel: Ref): Channel;
  threads(parent?: Ref): Thread[];
  /** What a reader of the channel sees now, less system messages. */
  messages(channel: Ref): Message[];
  /** All that the bot ever posted in a channel, or anywhere: deleted messages too, but not ephemeral ones. */
  botMessages(channel?: Ref): Message[];
  tagNames(thread: Ref): string[];
  /** Resolves with the first truthy value of `find`, which is tried after every change. */
  until<T>(find: () => T, timeoutMs?: number): Promise<NonNullable<Exclude<T, false>>>;
}

export function readers(guild: Guild): Readers {
  return {
    channel: (ref) => guild.channel(ref),
    threads: (parent) =>
      guild
        .threads()
        .filter(({ parentId }) => !parent || parentId === idOf(parent))
        .sort(oldestFirst),
    messages: (ref) => guild.channel(ref).messages.filter((message) => !message.deleted && !isSystem(message)),
    botMessages: (ref) =>
      [...guild.channels.values()]
        .filter(({ id }) => !ref || id === idOf(ref))
        .flatMap(({ messages }) => messages.filter((message) => message.author === guild.bot && !isSystem(message)))
        .sort(oldestFirst),
    tagNames(ref) {
      const { parentId, appliedTags } = guild.thread(ref);
      const { availableTags } = guild.channel(parentId);
      return appliedTags.flatMap((id) => availableTags.find((tag) => tag.id === id)?.name ?? []);
    },
    until<T>(find: () => T, timeoutMs: number = 120_000) {
      let late = false;
      const timer = setTimeout(() => {
        late = true;
        guild.changed();
      }, timeoutMs);
      const found = guild.when(() => {
        if (late) throw new Error(`Discord never reached this state: ${find}`);
        return (find() || undefined) as NonNullable<Exclude<T, false>> | undefined;
      });
      return found.finally(() => clearTimeout(timer));
    },
  };
}
