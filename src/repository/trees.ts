import { createHash, randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { GitFailed, git, gitBytes, objectId } from "./git.ts";

export type Patch = string | Uint8Array;

export interface Entry {
  path: string;
  /** "000000" for a file that is absent. */
  mode: string;
  id: string;
}

export interface Change extends Entry {
  oldMode: string;
}

export const absent = "000000";
export const regularModes = ["100644", "100755"];

const editsKept = 200;

export class BadPatch extends Error {}

/** Builds and compares trees in a bare clone. There is no work tree, so no .gitattributes file has a say. */
export class Trees {
  readonly #dir: string;
  /** The proof, both reviews and the push all apply the same patch. The same edit always gives the same tree. */
  readonly #edited = new Map<string, string>();

  constructor(dir: string) {
    this.#dir = dir;
  }

  async list(tree: string): Promise<Entry[]> {
    const listing = await git(this.#dir, ["ls-tree", "-r", "-z", objectId(tree)]);
    return [...listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g)].map(([, mode = "", id = "", path = ""]) => ({
      path,
      mode,
      id,
    }));
  }

  async read(entries: Entry[]): Promise<Buffer[]> {
    const input = entries.map(({ id }) => `${id}\n`).join("");
    const batch = await gitBytes(this.#dir, ["cat-file", "--batch=%(objectsize)"], { input });
    let next = 0;
    return entries.map(() => {
      const start = batch.indexOf("\n", next) + 1;
      const end = start + Number(batch.toString("latin1", next, start));
      next = end + 1;
      return batch.subarray(start, end);
    });
  }

  /** The tree of `base` with the patch applied. Throws BadPatch. */
  async patched(base: string, patch: Patch): Promise<string> {
    let complaint = "";
    for (const reading of readings(patch)) {
      try {
        return await this.#edit(base, ["apply", "--cached", "--whitespace=nowarn"], Buffer.from(reading, "latin1"));
      } catch (error) {
        // A full disk or a missing base is no fault of the patch.
        const applying = error instanceof GitFailed && error.message.startsWith("git apply");
        if (!applying || /: (No space left|Disk quota|Input\/output)|unable to (write|create)/i.test(error.stderr))
          throw error;
        complaint ||= error.stderr;
      }
    }
    throw new BadPatch(complaint);
  }

  /** The tree of `base` with these files put in or taken out. */
  with(base: string, entries: Entry[]): Promise<string> {
    const input = entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}\0`).join("");
    return this.#edit(base, ["update-index", "-z", "--index-info"], input);
  }

  /** A rename is two changes here, so that both of its paths are seen. */
  async changes(from: string, to: string): Promise<Change[]> {
    const raw = await git(this.#dir, ["diff-tree", "-r", "-z", "--no-renames", objectId(from), objectId(to)]);
    return [...raw.matchAll(/:(\d+) (\d+) \w+ (\w+) \w\0([^\0]+)\0/g)].map(
      ([, oldMode = "", mode = "", id = "", path = ""]) => ({ path, oldMode, mode, id }),
    );
  }

  /** Added plus removed lines by file, or null for a binary one. A rename is one file, under its new path. */
  async lineCounts(from: string, to: string): Promise<{ path: string; lines: number | null }[]> {
    const stats = await git(this.#dir, ["diff-tree", "-r", "-z", "-M", "--numstat", objectId(from), objectId(to)]);
    return [...stats.matchAll(/([\d-]+)\t([\d-]+)\t(?:\0[^\0]+\0)?([^\0]+)\0/g)].map(
      ([, added, removed, path = ""]) => ({
        path,
        lines: added === "-" ? null : Number(added) + Number(removed),
      }),
    );
  }

  /** The objects that a checkout of `base` lacks to become `tree`. */
  pack(base: string, tree: string): Promise<Buffer> {
    const input = `${objectId(tree)}\n^${objectId(base)}^{tree}\n`;
    return gitBytes(this.#dir, ["pack-objects", "--revs", "--stdout", "-q"], { input });
  }

  async #edit(base: string, args: string[], input: Patch): Promise<string> {
    const key = createHash("sha256")
      .update(`${objectId(base)} ${args.join(" ")}\0`)
      .update(input)
      .digest("hex");
    const tree = this.#edited.get(key) ?? (await this.#build(base, args, input));
    if (this.#edited.size >= editsKept) this.#edited.clear();
    this.#edited.set(key, tree);
    return tree;
  }

  async #build(base: string, args: string[], input: Patch): Promise<string> {
    const env = { GIT_INDEX_FILE: join(this.#dir, `index-${randomUUID()}`) };
    try {
      await git(this.#dir, ["read-tree", base], { env });
      await git(this.#dir, args, { env, input });
      return await git(this.#dir, ["write-tree"], { env });
    } finally {
      await rm(env.GIT_INDEX_FILE, { force: true });
    }
  }
}

/**
 * The patch with one character to a byte, and with what editors do to it undone: a byte order mark, a lost last
 * newline, CRLF throughout. In that last case the project's own files may have CRLF too, which gives a second reading.
 */
function readings(patch: Patch): string[] {
  const bytes = Buffer.from(patch)
    .toString("latin1")
    .replace(/^\xef\xbb\xbf/, "");
  const ended = bytes.endsWith("\n") ? bytes : `${bytes}\n`;
  if (/(?<!\r)\n/.test(bytes)) return [ended];
  return [ended.replaceAll("\r\n", "\n"), ended];
}
