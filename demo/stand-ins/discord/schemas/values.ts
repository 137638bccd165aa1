import { z } from "zod";

export const id = z.string().regex(/^\d{1,20}$/, "is not a snowflake");
export const bits = z.union([z.string().regex(/^\d+$/), z.int().min(0)]).transform(BigInt);

/** Measured in UTF-16 units, the cautious reading of Discord's limits. */
export function upTo(limit: number): z.ZodString {
  return z.string().refine((text) => text.length <= limit, `must be ${limit} or fewer in length`);
}

export function filled(limit: number): z.ZodString {
  return upTo(limit).regex(/\S/, "is required");
}

export function distinct(values: unknown[]): boolean {
  return new Set(values).size === values.length;
}

export function pageSize(least: number, most: number, usual: number): z.ZodType<number> {
  return z.coerce.number().int().min(least).max(most).default(usual);
}
