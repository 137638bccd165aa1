import { transformJSONSchema } from "@anthropic-ai/sdk/lib/transform-json-schema";
import { z } from "zod";

type WireSchema = { type: "object" } & Record<string, unknown>;

const converted = new WeakMap<z.ZodType, WireSchema>();

/** The API rejects bounds, so the SDK moves them into descriptions. Only `validate` enforces them. */
export function wireSchema(schema: z.ZodType): WireSchema {
  const wire = converted.get(schema) ?? (transformJSONSchema(z.toJSONSchema(schema, { io: "input" })) as WireSchema);
  converted.set(schema, wire);
  return wire;
}

/** Models up to 5.5 may return an enum value in another letter case, so that alone is forgiven. */
export function validate<T>(schema: z.ZodType<T>, value: unknown): z.ZodSafeParseResult<T> {
  const first = schema.safeParse(value, { reportInput: true });
  if (first.success) return first;
  const mended = { value: structuredClone(value) };
  for (const issue of first.error.issues) {
    if (issue.code !== "invalid_value" || typeof issue.input !== "string") continue;
    const given = issue.input.toLowerCase();
    const meant = issue.values.find((option) => typeof option === "string" && option.toLowerCase() === given);
    if (meant !== undefined) setAt(mended, ["value", ...issue.path], meant);
  }
  return schema.safeParse(mended.value);
}

function setAt(holder: unknown, [key, ...rest]: PropertyKey[], value: unknown): void {
  if (key === undefined || typeof holder !== "object" || holder === null) return;
  if (rest.length === 0) Reflect.set(holder, key, value);
  else setAt(Reflect.get(holder, key), rest, value);
}
