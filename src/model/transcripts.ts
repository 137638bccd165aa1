import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { appendFile, mkdir, readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import type { Role } from "../config/settings.ts";

export type Transcript = (entries: object[]) => Promise<void>;

function folderOf(dataDir: string, about: string): string {
  return join(dataDir, "transcripts", about.replace(/[^\w-]/g, "_") || "_");
}

/** One JSONL file for each conversation. It holds players' words, so only the bot's user can read it. */
export function openTranscript(dataDir: string, role: Role, about: string = "other"): Transcript {
  const folder = folderOf(dataDir, about);
  const started = new Date().toISOString().replaceAll(":", "-");
  const file = join(folder, `${started}-${role}-${randomUUID().slice(0, 8)}.jsonl`);
  return async (entries: object[]): Promise<void> => {
    const lines = entries.map((entry) => `${JSON.stringify({ at: new Date(), ...entry }, withoutBytes)}\n`);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await appendFile(file, lines.join(""), { mode: 0o600 });
  };
}

function withoutBytes(this: { type?: unknown }, key: string, value: unknown): unknown {
  return key === "signature" || (key === "data" && this.type === "base64") ? undefined : value;
}

/** Deletes the transcripts under one of `Meter.about`'s labels, or all that were last written before a date. */
export async function forgetTranscripts(dataDir: string, by: { about: string } | { before: Date }): Promise<void> {
  if ("about" in by) return rm(folderOf(dataDir, by.about), { recursive: true, force: true });
  const root = join(dataDir, "transcripts");
  if (!existsSync(root)) return;
  const names = await readdir(root, { recursive: true });
  for (const file of names.filter((name) => name.endsWith(".jsonl")).map((name) => join(root, name))) {
    if ((await stat(file)).mtime < by.before) await rm(file, { force: true });
  }
}
