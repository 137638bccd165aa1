import { isBranch, type Option, OptionType } from "../stand-ins/discord/schemas/command.ts";
import type { Scene } from "./scene.ts";

export interface Slash {
  /** The whole path, such as "bugbot run". */
  name: string;
  description: string;
  options: Option[];
}

export function slashCommands({ discord }: Scene): Slash[] {
  const leaves = (name: string, description: string, options: Option[] = []): Slash[] =>
    options.some(isBranch)
      ? options.flatMap((branch) => leaves(`${name} ${branch.name}`, branch.description, branch.options))
      : [{ name, description, options }];
  return discord.guild.commands
    .filter(({ type }) => type === 1)
    .flatMap(({ name, description, options }) => leaves(name, description, options));
}

/** A form gives only text; a command's options have types. */
export function typedValue({ type }: Option, text: string): string | number | boolean {
  if (type === OptionType.boolean) return text === "true";
  return type === OptionType.integer || type === OptionType.number ? Number(text) : text;
}
