import { z } from "zod";
import { nextCronTime } from "../clock/cron.ts";
import { durationHint, parseDuration } from "./duration.ts";

// Each value arrives as the text that was typed. Only plain decimals are numbers: 0x10 and 1,000 are refused.
const decimal = /^\+?(\d+\.?\d*|\.\d+)$/;
const asNumber = (value: unknown): unknown =>
  typeof value === "string" && decimal.test(value.trim()) ? Number(value) : value;
const asDollars = (value: unknown): unknown => asNumber(typeof value === "string" ? value.replace(/^\$/, "") : value);
const switches: Record<string, boolean> = { true: true, yes: true, on: true, false: false, no: false, off: false };
const asSwitch = (value: unknown): unknown =>
  typeof value === "string" ? (switches[value.trim().toLowerCase()] ?? value) : value;

export const text = z
  .string("write one piece of text, in quotes if it holds a colon or starts with a bracket")
  .trim()
  .min(1, "write a value, or remove the line");
export const amount = z.preprocess(asDollars, z.number("write dollars above 0, such as 25 or 2.50").positive());
export const price = z.preprocess(asDollars, z.number("write dollars, such as 3 or 0.30").nonnegative());
export const whole = z.preprocess(asNumber, z.int("write a whole number above 0, in digits only").positive());
export const wholeOrZero = z.preprocess(asNumber, z.int("write a whole number, in digits only").nonnegative());
export const port = wholeOrZero.refine((value) => value <= 65_535, "write a port from 0 to 65535");
export const toggle = z.preprocess(asSwitch, z.boolean("write true or false"));
export const url = text.pipe(z.url({ protocol: /^https?$/, error: "write a full URL that starts with https://" }));
/** Paths are added to it, so a pasted slash at its end would be doubled. */
export const baseUrl = url.transform((value) => value.replace(/\/$/, ""));
export const duration = text.refine((value) => parseDuration(value) !== undefined, durationHint);
/** Node's timers fire at once if they are set for longer than 24.8 days. */
export const timeLimit = duration.refine(
  (value) => (parseDuration(value) ?? 0) <= 24 * 86_400_000,
  "write at most 24d",
);
export const seconds = whole.refine((value) => value <= 24 * 86_400, "write at most 2073600, which is 24 days");
export const schedule = text
  .transform((value) => (asSwitch(value) === false ? undefined : value))
  .refine(
    (value) => value === undefined || parseDuration(value) !== undefined || nextCronTime(value, new Date()) !== null,
    'write off, an interval such as 30m, or a cron line of five fields that names a real date, such as "0 9 * * 1-5"',
  );

const copyId = "in Discord, turn on Developer Mode, right-click and choose Copy ID";
export const discordId = text
  // Typing \#channel or \@name in Discord gives the id in these brackets.
  .transform((value) => value.replace(/^<(?:#|@!?)(\d+)>$/, "$1"))
  .pipe(
    z.string().regex(/^[1-9]\d{16,19}$/, {
      error: ({ input }) =>
        /^\d[\d.,]*e\+?\d+$/i.test(String(input))
          ? `${input} is an id that a spreadsheet or another tool rounded, so its digits are lost. Copy it again: ${copyId}`
          : `write one Discord id of 17 to 20 digits: ${copyId}`,
    }),
  );
export const repository = text
  .transform((value) =>
    value
      .replace(/^(?:(?:https?|ssh):\/\/[^/]+\/|git@[^:]+:|(?:www\.)?github\.com\/)([^/]+\/[^/?#]+).*$/i, "$1")
      .replace(/(\.git)?\/?$/, ""),
  )
  .pipe(z.string().regex(/^[\w-]+\/[\w.-]+$/, "write owner/name, or paste the repository's URL"));

export function choice<const T extends readonly [string, ...string[]]>(options: T): z.ZodType<T[number]> {
  return z.preprocess((value) => (typeof value === "string" ? value.trim().toLowerCase() : value), z.enum(options));
}

/** One value may stand for a list of one. */
export function prose<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess((value) => (value === undefined || Array.isArray(value) ? value : [value]), z.array(item));
}

/** A list of names. Read as one item, "a, b" would match neither, and so protect or hide nothing. */
export function list<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  const runTogether = (value: unknown): boolean =>
    typeof value === "string" && /[,\n]/.test(value.trim().replace(/\{[^{}]*\}/g, ""));
  return z
    .unknown()
    .refine((value) => !runTogether(value), 'write a list: [a, b], or each item on its own line after "- "')
    .pipe(prose(item));
}
