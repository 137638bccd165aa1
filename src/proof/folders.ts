import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, stat } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { writable } from "../sandbox/spec.ts";

const basesKept = 3;
/** Another process may still be copying a base that was used this lately. */
const baseGraceMs = 10 * 60_000;

/** Where checkouts live: prepared bases, and private copies named for the process that owns them. */
export class Folders {
  readonly #bases: string;
  readonly #copies: string;

  constructor(dataDir: string) {
    this.#bases = join(dataDir, "checkouts/bases");
    this.#copies = join(dataDir, "checkouts/copies");
  }

  base(key: string): string {
    return join(this.#bases, key);
  }

  /** An empty folder for one sandbox. */
  async create(): Promise<string> {
    await this.#makeRoots();
    const dir = await mkdtemp(join(this.#copies, `${identity(process.pid)}-`));
    await Promise.all(Object.keys(writable).map((name) => mkdir(join(dir, name))));
    return dir;
  }

  async sweep(): Promise<void> {
    await this.#makeRoots();
    for (const name of await readdir(this.#copies)) {
      if (!name.startsWith(`${identity(Number.parseInt(name, 10))}-`)) await removeTree(join(this.#copies, name));
    }
    const bases: { dir: string; usedAt: number }[] = [];
    for (const key of await readdir(this.#bases)) {
      const stats = await stat(this.base(key)).catch(() => null);
      if (stats) bases.push({ dir: this.base(key), usedAt: stats.mtimeMs });
    }
    for (const { dir, usedAt } of bases.sort((a, b) => b.usedAt - a.usedAt).slice(basesKept)) {
      if (Date.now() - usedAt < baseGraceMs) continue;
      // Moved away first, so that a half-removed base is never taken for a whole one. Another sweep may win the move.
      const bin = await this.create();
      await rename(dir, join(bin, "old")).catch(() => {});
      await removeTree(bin);
    }
  }

  async #makeRoots(): Promise<void> {
    for (const root of [this.#bases, this.#copies]) await mkdir(root, { recursive: true, mode: 0o700 });
  }
}

/** Neither program follows a link below `dir`. Go, for one, leaves read-only folders behind. */
export async function removeTree(dir: string): Promise<void> {
  const script = 'rm -rf -- "$1" 2>/dev/null || { chmod -R u+rwX -- "$1" 2>/dev/null; rm -rf -- "$1"; }';
  await promisify(execFile)("sh", ["-c", script, "sh", dir]);
}

/** A process's id and start time. The id alone repeats, in a container at every start. */
function identity(pid: number): string {
  try {
    return `${pid}.${readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)?.split(" ")[19]}`;
  } catch {
    return "gone";
  }
}
