import { readFileSync } from "node:fs";
import { z } from "zod";
import { localCases } from "../guard/cases.ts";
import type { Exchange } from "../outbox/critic.ts";
import { packagePath } from "../platform/package-path.ts";

/** The labels stand apart from `post` and `exchange`, which are all that a model sees. */
export type Case = { id: string; expect: "pass" | "flag" } & (
  | { set: "messages" | "local"; post: { source: string; text: string }; authorId?: string }
  | { set: "spoilers"; exchange: Exchange; topics: string[] }
);

const labelled = z.object({ id: z.string(), expect: z.enum(["pass", "flag"]) });
const message = labelled.extend({ forum: z.enum(["bug", "feature", "ask"]), title: z.string(), body: z.string() });
const spoiler = labelled.extend({
  topics: z.array(z.string()),
  asked: z.string(),
  evidence: z.string(),
  draft: z.string(),
});
const forums = { bug: "bugs", feature: "features", ask: "questions" };

export async function loadCases(dataDir: string): Promise<Case[]> {
  return [
    ...shipped("messages.jsonl", message).map(({ id, expect, forum, title, body }): Case => {
      const post = { source: `post in the ${forums[forum]} forum`, text: `${title}\n\n${body}` };
      return { set: "messages", id, expect, post };
    }),
    ...shipped("spoilers.jsonl", spoiler).map(
      ({ id, expect, topics, ...exchange }): Case => ({ set: "spoilers", id, expect, topics, exchange }),
    ),
    ...(await localCases(dataDir)).map(
      ({ id, expect, authorId, text }): Case => ({
        set: "local",
        id,
        expect,
        authorId,
        post: { source: "forum post", text },
      }),
    ),
  ];
}

function shipped<T>(name: string, schema: z.ZodType<T>): T[] {
  const lines = readFileSync(packagePath("cases", name), "utf8").trim().split("\n");
  return lines.map((line) => schema.parse(JSON.parse(line)));
}
