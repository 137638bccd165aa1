import { z } from "zod";
import { needSecret, type Secrets } from "../config/secrets.ts";
import type { Settings } from "../config/settings.ts";
import { maskTokens } from "../guard/mask.ts";
import type { Meter } from "../model/meter.ts";
import { untrusted } from "../model/prompts.ts";
import { clip, count } from "../platform/text.ts";
import { type Rows, readRows } from "./query.ts";
import { scrub } from "./scrub.ts";

/** For one diagnosis. `scrub` knows the values that these tools have returned so far. */
export interface Facts {
  tools: { name: string; description: string; input: z.ZodType; run(input: unknown): Promise<string> }[];
  scrub(text: string): string;
}

const valueLength = 500;
const resultLength = 20_000;

/** Rule 19. `screenRows` resolves to true when the guard passes the text. Without queries there is no tool. */
export function productionFacts(
  settings: Settings,
  secrets: Secrets,
  screenRows: (text: string, meter: Meter) => Promise<boolean>,
): ((meter: Meter) => Facts) | undefined {
  const queries = new Map(Object.entries(settings.production.queries));
  if (queries.size === 0) return undefined;
  const url = needSecret(secrets, "PRODUCTION_DATABASE_URL");
  const input = z.object({ query: z.enum([...queries.keys()]), parameters: z.array(z.string()) });
  const description = [
    "Check a fact in the live database with one of the owner's read-only queries. Give its parameters in order.",
    "The rows are private. Say what they show, but never repeat a value from them.",
    ...[...queries].map(([name, { about, parameters }]) => `- ${name}(${parameters.join(", ")}): ${about}`),
  ].join("\n");

  return (meter: Meter): Facts => {
    const seen = new Set<string>();
    async function run(call: unknown): Promise<string> {
      const { query: name, parameters: values } = call as z.output<typeof input>;
      const query = queries.get(name);
      if (!query) return `There is no such query. Use one of: ${[...queries.keys()].join(", ")}.`;
      if (values.length !== query.parameters.length) {
        return `${name} takes ${count(query.parameters.length, "parameter")}: (${query.parameters.join(", ")}).`;
      }
      let found: Rows;
      try {
        found = await readRows(url, { sql: query.sql, values }, settings.production);
      } catch (error) {
        return failure(error);
      }
      const rows = found.rows.map((row) => row.map((value) => value && clip(maskTokens(value), valueLength)));
      const text = clip([found.columns, ...rows].map((row) => JSON.stringify(row)).join("\n"), resultLength);
      if (rows.length > 0 && !(await screenRows(text, meter)))
        return "The guard withheld these rows. Go on without them.";
      for (const value of rows.flat()) if (value) seen.add(value);
      const total = found.more ? `The first ${count(rows.length, "row")}; there are more` : count(rows.length, "row");
      return `${total}. The first line names the columns.\n${untrusted("production database", text)}`;
    }
    return {
      tools: [{ name: "production_fact", description, input, run }],
      scrub: (text: string): string => scrub(text, seen),
    };
  };
}

/** Only the code: the server's message can quote a row, and the driver's names the host. */
function failure(error: unknown): string {
  const code = String((error as { code?: string }).code ?? "unknown");
  if (code === "57014") return "The query ran out of time. Go on without it.";
  if (code.startsWith("22")) return `A value had the wrong form (SQLSTATE ${code}). Check the parameters.`;
  return `The query failed (code ${code}). Go on without it, and say that it failed.`;
}
