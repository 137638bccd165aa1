import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { messageOf, UserError } from "../platform/user-error.ts";

/**
 * The owner's own guard cases, from Release and Dismiss clicks. They are files, one for each case, because
 * `bugbot eval` cannot open a running bot's embedded database.
 */
const localCase = z.object({
  id: z.string(),
  authorId: z.string(),
  text: z.string(),
  expect: z.enum(["pass", "flag"]),
  at: z.coerce.date(),
});
export type LocalCase = z.output<typeof localCase>;

const folderOf = (dataDir: string): string => join(dataDir, "cases");
const fileOf = (dataDir: string, id: string): string =>
  join(folderOf(dataDir), `${createHash("sha256").update(id).digest("hex").slice(0, 32)}.json`);

/** A second case with the same id replaces the first. */
export async function addLocalCase(dataDir: string, added: Omit<LocalCase, "at">): Promise<void> {
  await mkdir(folderOf(dataDir), { recursive: true, mode: 0o700 });
  const draft = join(folderOf(dataDir), `${randomUUID()}.tmp`);
  await writeFile(draft, JSON.stringify({ ...added, at: new Date() }), { mode: 0o600, flush: true });
  await rename(draft, fileOf(dataDir, added.id));
}

export async function localCases(dataDir: string): Promise<LocalCase[]> {
  const folder = folderOf(dataDir);
  const names = existsSync(folder) ? await readdir(folder) : [];
  const cases: LocalCase[] = [];
  for (const name of names.filter((each) => each.endsWith(".json"))) {
    const file = join(folder, name);
    try {
      cases.push(localCase.parse(JSON.parse(await readFile(file, "utf8"))));
    } catch (error) {
      // A file that has gone was forgotten while we read.
      if (existsSync(file)) throw new UserError(`Cannot read the case ${file}. Mend or delete it. ${messageOf(error)}`);
    }
  }
  return cases;
}

export async function forgetLocalCases(
  dataDir: string,
  by: { authorId: string } | { id: string } | { before: Date },
): Promise<void> {
  if ("id" in by) return rm(fileOf(dataDir, by.id), { force: true });
  for (const { id, authorId, at } of await localCases(dataDir)) {
    if ("authorId" in by ? authorId === by.authorId : at < by.before) await forgetLocalCases(dataDir, { id });
  }
}
