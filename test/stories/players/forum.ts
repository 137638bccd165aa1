import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import postgres from "postgres";
import { onTestFinished } from "vitest";
import { triageOf } from "../../../demo/script/model.ts";
import { type KnownReport, knownReports } from "../../../demo/script/reports.ts";
import type { Role } from "../../../src/config/settings.ts";
import { openWorld } from "../../support/world.ts";

/** For stories that wait for a retry or a poll. The others show that events alone are enough. */
export const ticking = { housekeeping: "2s" };

export const png = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

/** A world in which triage knows any bug that the story names, and finds it in whichever post holds that name. */
export async function openForum(options: Parameters<typeof openWorld>[0] = {}) {
  const world = await openWorld({ ...options, settings: { housekeeping: "1h", ...options.settings } });
  const sql = postgres(world.env.DATABASE_URL ?? "", { max: 1 });
  onTestFinished(() => sql.end());
  const known = [...knownReports];
  world.roles.triage = triageOf(known);
  let players = 0;

  return Object.assign(world, {
    sql,
    bug(summary: string, body = "It happens every time.", more: Partial<KnownReport> = {}) {
      const report = { title: summary, body };
      known.push({ report, summary, kind: "bug", area: "ship", severity: "P2", impact: "It annoys.", ...more });
      return report;
    },
    newPlayer: () => world.discord.addUser(`pilot${++players}`),
    /** The sign that the bot has done all that it will about a message, for stories in which that is nothing. */
    digested: ({ id }: { id: string }) =>
      world.eventually(async () => {
        const found = await sql`
          select from posts where id = ${id} and stage not in ('unscreened', 'to-triage', 'to-answer') and not exists (
            select from replies where "threadId" = posts."threadId" and state in ('unchecked', 'cleared', 'sending'))`;
        return found.length > 0;
      }),
    hearsMany: (thread: { id: string }, count: number) => world.until(() => world.said(thread).length >= count),
    cards: (words: RegExp) => world.privateMessages().filter(({ text }) => words.test(text)),
    /** The roles that were shown these words. */
    readers: (words: string): Role[] => [
      ...new Set(
        world.model.requests.filter(({ body }) => JSON.stringify(body).includes(words)).map(({ role }) => role),
      ),
    ],
    press: async (...click: Parameters<typeof world.discord.click>) => (await world.discord.click(...click).reply).text,
    async reconfigure(settings: Record<string, unknown>) {
      Object.assign(world.options.settings ?? {}, settings);
      await world.restart("SIGTERM");
    },
    /** The tables, and the folders of transcripts and cases, that hold these words. */
    async keepers(words: string) {
      const found: string[] = [];
      for (const {
        name,
      } of await sql`select tablename as name from pg_tables where schemaname = 'public' order by 1`) {
        if ((await sql`select from ${sql(name)} t where strpos(t::text, ${words}) > 0`).length > 0) found.push(name);
      }
      for (const name of ["cases", "transcripts"]) {
        const folder = join(world.options.dir, ".bugbot", name);
        const files = existsSync(folder) ? await readdir(folder, { recursive: true }).catch(() => []) : [];
        const texts = await Promise.all(files.map((file) => readFile(join(folder, file), "utf8").catch(() => "")));
        if (texts.some((text) => text.includes(words))) found.push(name);
      }
      return found;
    },
  });
}
