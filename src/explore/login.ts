import { readFile } from "node:fs/promises";
import { unescape as percentDecode } from "node:querystring";
import { z } from "zod";
import { UserError } from "../platform/user-error.ts";

const entries = z.array(z.looseObject({ value: z.string() })).default([]);
const storageState = z.object({
  cookies: entries,
  origins: z.array(z.looseObject({ localStorage: entries })).default([]),
});

/** Shorter values, such as "en" or "true", are no secret, and hiding them would garble the page. */
const shortestSecret = 8;

/** The values in a saved login, as Playwright's `storageState` writes it. */
export async function loginValues(file: string | undefined): Promise<string[]> {
  if (!file) return [];
  try {
    const { cookies, origins } = storageState.parse(JSON.parse(await readFile(file, "utf8")));
    return [...cookies, ...origins.flatMap((origin) => origin.localStorage)].map(({ value }) => value);
  } catch {
    // The parser's message would quote the file.
    throw new UserError(
      `autopilot.login: ${file} is missing or is not a Playwright storage state. Save one with \`npx playwright codegen --save-storage=FILE URL\`.`,
    );
  }
}

/** The ways in which a page might echo these values: whole, encoded, or as one field of stored JSON. */
export function spellings(values: string[]): string[] {
  const fields = (value: string): string[] =>
    [...value.matchAll(/"((?:[^"\\]|\\.)*)"(\s*:)?/g)].flatMap(([, field = "", isKey]) => (isKey ? [] : [field]));
  const plain = values.flatMap((value) => [value, percentDecode(value), ...fields(percentDecode(value))]);
  const secrets = plain.filter((value) => value.length >= shortestSecret);
  const written = (value: string): string[] => [
    value,
    encodeURIComponent(value.toWellFormed()),
    JSON.stringify(value).slice(1, -1),
  ];
  return [...new Set(secrets.flatMap(written))];
}
