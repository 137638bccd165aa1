import type { Guild } from "../guild.ts";
import { Interaction, InteractionType } from "../interaction.ts";
import type { Ids } from "../layout.ts";
import { bitsOf, permissionsOf, sees, visibleChannel } from "../permissions.ts";
import { type Command, isBranch, type Option, OptionType } from "../schemas/command.ts";
import type { Channel, Message, Ref, User } from "../types.ts";
import { wireChannel, wireMembership, wireMessage, wireUser } from "../wire.ts";

export type Values = Record<string, string | number | boolean>;
/** Where it is typed. Unless given: #bug-bot for those who can see it, and #general for the rest. */
type Place = { channel?: Ref };

export interface Commands {
  /** `name` is the whole path, such as "bugbot run". Give users and channels by id. */
  command(user: User, name: string, values?: Values, o?: Place): Interaction;
  /** The last of `values` is the one being typed. */
  autocomplete(user: User, name: string, values: Values, o?: Place): Interaction;
  contextMenu(user: User, message: Message, name: string): Interaction;
}

/** Like Discord's client, these offer only what the bot registered, and throw for anything else. */
export function commands(guild: Guild, ids: Ids): Commands {
  function registered(user: User, channel: Channel, type: number, name: string): Command {
    const command = guild.commands.find((one) => one.type === type && one.name === name);
    if (!command) throw new Error(`The bot has not registered "${name}".`);
    const required = command.default_member_permissions;
    const needed = required === "0" ? bitsOf("Administrator") : BigInt(required ?? 0);
    if (needed & ~permissionsOf(guild, user, channel)) throw new Error(`${user.username} is not offered "${name}".`);
    return command;
  }

  function slash(type: number, user: User, name: string, values: Values, place: Place): Interaction {
    const usual = sees(guild, user, guild.channel(ids.botChannel)) ? ids.botChannel : ids.general;
    const channel = visibleChannel(guild, place.channel ?? usual, user);
    const [first = "", ...path] = name.split(" ");
    const command = registered(user, channel, 1, first);
    const resolved: Record<string, Record<string, object>> = {};

    const descend = (options: Option[], [next, ...rest]: string[]): object[] => {
      if (next === undefined && !options.some(isBranch)) {
        if (type === InteractionType.autocomplete) return typedSoFar(options, values);
        return filledIn(options, values).map((given) => resolve(guild, given, resolved));
      }
      const branch = options.find((option) => isBranch(option) && option.name === next);
      if (!branch) throw new Error(`There is no /${name}. Choose from: ${options.map((one) => one.name).join(", ")}.`);
      return [{ type: branch.type, name: branch.name, options: descend(branch.options ?? [], rest) }];
    };
    const options = descend(command.options, path);
    const data = { id: command.id, type: 1, name: first, guild_id: command.guild_id, options, resolved };
    return new Interaction(guild, { type, user, channel, name, data });
  }

  return {
    command: (user, name, values = {}, o = {}) => slash(InteractionType.command, user, name, values, o),
    autocomplete: (user, name, values, o = {}) => slash(InteractionType.autocomplete, user, name, values, o),
    contextMenu(user, message, name) {
      const channel = visibleChannel(guild, message.channelId, user);
      const { id, guild_id } = registered(user, channel, 3, name);
      const messages = { [message.id]: wireMessage(guild, guild.message(channel, message.id), true) };
      const data = { id, guild_id, type: 3, name, target_id: message.id, resolved: { messages } };
      return new Interaction(guild, { type: InteractionType.command, user, channel, name, data });
    },
  };
}

interface Given {
  type: number;
  name: string;
  value: Values[string];
}

function named(options: Option[], name: string): Option {
  const option = options.find((one) => one.name === name);
  if (!option) throw new Error(`The command has no option "${name}".`);
  return option;
}

function typedSoFar(options: Option[], values: Values): object[] {
  const typing = Object.keys(values).at(-1) ?? "";
  if (!named(options, typing).autocomplete) throw new Error(`The option "${typing}" has no autocomplete.`);
  return Object.entries(values).map(([name, value]) => {
    const { type } = named(options, name);
    return name === typing ? { type, name, value: String(value), focused: true } : { type, name, value };
  });
}

function filledIn(options: Option[], values: Values): Given[] {
  const missing = options.find(({ required, name }) => required && !(name in values));
  if (missing) throw new Error(`The option "${missing.name}" is required.`);
  return Object.entries(values).map(([name, value]) => {
    const option = named(options, name);
    if (!fits(option, value)) throw new Error(`The option "${name}" does not take ${JSON.stringify(value)}.`);
    return { type: option.type, name, value };
  });
}

function fits(option: Option, value: Values[string]): boolean {
  const { type, choices, min_value = -Infinity, max_value = Infinity, min_length = 1, max_length = 6000 } = option;
  if (choices?.length) return choices.some((choice) => choice.value === value);
  if (type === OptionType.boolean) return typeof value === "boolean";
  if (type === OptionType.integer && !Number.isInteger(value)) return false;
  if (type === OptionType.integer || type === OptionType.number) {
    return typeof value === "number" && value >= min_value && value <= max_value;
  }
  return typeof value === "string" && value.length >= min_length && value.length <= max_length;
}

function resolve(guild: Guild, given: Given, resolved: Record<string, Record<string, object>>): Given {
  const id = String(given.value);
  if (given.type === OptionType.channel) {
    resolved.channels = { ...resolved.channels, [id]: wireChannel(guild, guild.channel(id)) };
  }
  if (given.type === OptionType.user) {
    const user = guild.users.get(id);
    if (!user) throw new Error(`There is no user with the id ${id}.`);
    resolved.users = { ...resolved.users, [id]: wireUser(user) };
    resolved.members = { ...resolved.members, [id]: wireMembership(user) };
  }
  return given;
}
