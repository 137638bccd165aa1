import { z } from "zod";
import { durationHint, parseDuration } from "./duration.ts";

// The loader reads YAML integers as BigInt, because a Discord id does not fit in a double.
const asText = (value: unknown): unknown =>
  ["bigint", "number", "boolean"].includes(typeof value) ? String(value) : value;
const asNumber = (value: unknown): unknown =>
  typeof value === "bigint" || (typeof value === "string" && /^\d+(\.\d+)?$/.test(value.trim()))
    ? Number(value)
    : value;
const switches: Record<string, boolean> = { true: true, yes: true, on: true, false: false, no: false, off: false };

export const text = z.preprocess(asText, z.string().trim().min(1));
export const amount = z.preprocess(asNumber, z.number().positive());
export const price = z.preprocess(asNumber, z.number().nonnegative());
export const whole = z.preprocess(asNumber, z.int().positive());
export const wholeOrZero = z.preprocess(asNumber, z.int().nonnegative());
export const toggle = z.preprocess(
  (value) => (typeof value === "string" ? (switches[value.trim().toLowerCase()] ?? value) : value),
  z.boolean(),
);
export const url = text.pipe(z.url({ protocol: /^https?$/, error: "write a full URL that starts with https://" }));
export const duration = text.refine((value) => parseDuration(value) !== undefined, durationHint);
export const discordId = text.pipe(
  z.string().regex(/^\d{17,20}$/, "write a Discord id of 17 to 20 digits (Developer Mode, right-click, Copy ID)"),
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
export function list<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess((value) => (value === undefined || Array.isArray(value) ? value : [value]), z.array(item));
}
