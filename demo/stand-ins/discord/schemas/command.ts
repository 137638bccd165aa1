import { z } from "zod";
import { distinct, filled, upTo } from "./values.ts";

export const OptionType = { sub: 1, group: 2, string: 3, integer: 4, boolean: 5, user: 6, channel: 7, number: 10 };

const name = z
  .string()
  .regex(/^[-_\p{L}\p{N}]{1,32}$/u)
  .refine((text) => text === text.toLowerCase(), "must be lower case");

export const choices = z.array(z.object({ name: filled(100), value: z.union([upTo(100), z.number()]) })).max(25);
export type Choice = z.output<typeof choices>[number];

export interface Option {
  type: number;
  name: string;
  description: string;
  required?: boolean;
  autocomplete?: boolean;
  choices?: Choice[];
  min_value?: number;
  max_value?: number;
  min_length?: number;
  max_length?: number;
  options?: Option[];
}

export function isBranch(option: Option): boolean {
  return option.type <= OptionType.group;
}

const option: z.ZodType<Option> = z
  .object({
    type: z.int().min(1).max(11),
    name,
    description: filled(100),
    required: z.boolean().optional(),
    autocomplete: z.boolean().optional(),
    choices: choices.optional(),
    min_value: z.number().optional(),
    max_value: z.number().optional(),
    min_length: z.int().min(0).max(6000).optional(),
    max_length: z.int().min(1).max(6000).optional(),
    options: z.lazy(() => options).optional(),
  })
  .refine((one) => !(one.autocomplete && one.choices?.length), "cannot have both choices and autocomplete")
  .refine(
    ({ type, options = [] }) =>
      options.every((inner) =>
        type === OptionType.group ? inner.type === OptionType.sub : type === OptionType.sub && !isBranch(inner),
      ),
    "a group holds sub-commands, and a sub-command holds values",
  );

const options: z.ZodType<Option[]> = z
  .array(option)
  .max(25)
  .refine((all) => distinct(all.map((one) => one.name)), "option names must differ")
  .refine((all) => all.every(isBranch) || !all.some(isBranch), "sub-commands cannot stand beside other options")
  .refine(
    (all) => all.every((one, index) => index === 0 || !one.required || all[index - 1]?.required),
    "Required options must be placed before non-required options",
  );

const permissions = z.string().regex(/^\d+$/).nullish();
const slash = z.object({
  type: z.literal(1).default(1),
  name,
  description: filled(100),
  options: options.default([]),
  default_member_permissions: permissions,
});
const menu = z.object({
  type: z.literal([2, 3]),
  name: filled(32),
  description: z.literal("").default(""),
  options: options.refine((all) => all.length === 0, "a context menu has no options").default([]),
  default_member_permissions: permissions,
});

export const commandsBody = z
  .array(z.preprocess((one: object) => ({ type: 1, ...one }), z.discriminatedUnion("type", [slash, menu])))
  .max(110)
  .refine((all) => distinct(all.map((one) => `${one.type} ${one.name}`)), "Application command names must be unique");
export type Command = z.output<typeof commandsBody>[number] & { id: string; guild_id?: string };
