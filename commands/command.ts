import {
  type APIApplicationCommandBasicOption,
  type APIModalInteractionResponseCallbackData,
  ApplicationCommandOptionType,
  type ChatInputCommandInteraction,
} from "discord.js";
import type { Bot } from "../src/bot/bot.ts";
import { UserError } from "../src/platform/user-error.ts";
import type { Message } from "../src/team/private-channel.ts";
import type { Member, Ticket } from "../src/tickets/facts.ts";
import { idsNamedIn } from "../src/tickets/names.ts";

/** Only the person who asked sees it. */
export type Answer = string | (Message & { image?: { name: string; attachment: Buffer } });

export interface Asking {
  bot: Bot;
  by: Member;
}

export interface Invocation extends Asking {
  options: ChatInputCommandInteraction["options"];
}

/** A subcommand of /bugbot. */
export interface Command {
  name: string;
  description: string;
  options?: APIApplicationCommandBasicOption[];
  run(invocation: Invocation): Promise<Answer>;
  /** Called at each housekeeping tick, to carry on with work that outlasts the answer. */
  tick?(bot: Bot): Promise<void>;
}

export interface Press extends Asking {
  /** From the component's address. */
  args: string[];
  /** The message that holds the button. */
  link: string;
  field(name: string): string;
}

/** A button. With `form`, the press opens that form, and `run` gets the filled-in fields. */
export interface Component {
  name: string;
  /** Anyone may press it, so `run` must check who did. */
  forPlayers?: true;
  form?(args: string[]): APIModalInteractionResponseCallbackData;
  run(press: Press): Promise<Answer>;
}

export function textOption(
  name: string,
  description: string,
  limit: number,
  required: boolean = true,
): APIApplicationCommandBasicOption {
  return { type: ApplicationCommandOptionType.String, name, description, required, max_length: limit };
}

/** Optional, from 1 to `most`. */
export function numberOption(name: string, description: string, most: number): APIApplicationCommandBasicOption {
  return { type: ApplicationCommandOptionType.Integer, name, description, min_value: 1, max_value: most };
}

export function ticketOption(required: boolean = true): APIApplicationCommandBasicOption {
  return {
    type: ApplicationCommandOptionType.String,
    name: "ticket",
    description: "Its id, such as B-41",
    required,
    autocomplete: true,
  };
}

export function ticketNamed({ studio }: Bot, name: string | null | undefined): Ticket {
  const ticket = studio.ledger.get(idsNamedIn(name ?? "")[0] ?? Number(name));
  if (!ticket) throw new UserError("There is no such ticket. Pick one from the list, or give its id, such as B-41.");
  return ticket;
}
