import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { z } from "zod";
import type { Settings } from "../config/settings.ts";
import type { Run } from "../runs/runs.ts";

export interface Note<Content = string> {
  path: string;
  content: Content;
}

/** Under the data folder, and in the repository. */
export function folderName(runId: string): string {
  return `docs/autopilot/${runId}`;
}

export function folderOf({ dataDir }: Settings, runId: string): string {
  return join(dataDir, folderName(runId));
}

export async function writeNotes(folder: string, notes: Note<string | Buffer>[]): Promise<void> {
  for (const { path, content } of notes) {
    await mkdir(dirname(join(folder, path)), { recursive: true, mode: 0o700 });
    await writeFile(join(folder, path), content);
  }
}

export function endTs(deadline: Date): Note {
  return { path: "END_TS", content: `${Math.floor(deadline.getTime() / 1000)}\n` };
}

/** Only a whole time counts, so that a file caught half written cannot end the run. */
export function parseEndTs(text: string): Date | undefined {
  const time = text.trim();
  if (/^\d{10}$/.test(time)) return new Date(Number(time) * 1000);
  return z.iso.datetime({ offset: true }).safeParse(time).success ? new Date(time) : undefined;
}

/** The deadline in END_TS, or undefined if that is garbled. A missing file is written from the stored deadline. */
export async function deadlineOnFile(settings: Settings, run: Run): Promise<Date | undefined> {
  const folder = folderOf(settings, run.id);
  const stored = endTs(run.row.deadline);
  const file = join(folder, stored.path);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  // This fails, as it should, whenever the file is there.
  await writeFile(file, stored.content, { flag: "wx" }).catch(() => undefined);
  return parseEndTs(await readFile(file, "utf8").catch(() => ""));
}
